# None has a measured accuracy. The limits apply to a crop's longer side.
version: 1
name: vehicle
subject: vehicle
dimensions:
  type:
    prompts: &photo ["a photo of {}.", "a low resolution photo of {}."]
    values:
      car: [a car, a sedan, a hatchback, an SUV]
      van: [a van, a delivery van, a minibus]
      truck: [a truck, a lorry, a semi-trailer truck]
      bus: [a bus, a coach]
      tram: [a tram, a train]
      motorcycle: [a motorcycle, a motor scooter]
    region: whole
    min_height: 32
    min_brightness: &dark 0.04
    min_visibility: 0.35
  color:
    prompts: ["a photo of a {} vehicle.", "a low resolution photo of a {} car.", "a vehicle painted {}."]
    values:
      black: [black]
      white: [white]
      gray: [gray, silver]
      red: [red]
      orange: [orange]
      yellow: [yellow]
      green: [green]
      blue: [blue, dark blue]
      brown: [brown, beige]
    region: whole
    min_height: 20
    min_brightness: *dark
    min_visibility: 0.35
  viewpoint:
    prompts: *photo
    values:
      front: [a vehicle seen from the front, the headlights and grille of an oncoming vehicle]
      back: [a vehicle seen from behind, the rear and tail lights of a vehicle]
      side: [a vehicle seen from the side, the doors and wheels of a vehicle in profile]
    region: whole
    min_height: 32
    min_brightness: *dark
    min_visibility: 0.35
    changes: true
