version: 1
name: pedestrian
dimensions:
  gender: [male, female]
