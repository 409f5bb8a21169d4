# The wording of `odd` before found parts. Calibrations that were fitted to it bring it back.
version: 1
name: odd
dimensions:
  viewpoint:
    prompts: &photo ["a photo of {}.", "a low resolution photo of {}."]
    values:
      front: [a person facing the camera, a person seen from the front]
      back: [a person seen from behind, the back of a person]
      side: [a person seen from the side, a person in profile]
  high_visibility:
    prompts: *photo
    values:
      yes: [a person in a high-visibility vest, a person in reflective safety clothing]
      no: [a person in everyday clothes, a person in a bright t-shirt]
    region: upper
  lower_type:
    prompts: *photo
    values:
      trousers: [a person wearing trousers, a person wearing shorts]
      skirt: [a person wearing a skirt, a person wearing a dress]
    region: lower
