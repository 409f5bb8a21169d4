# The operational design domain of Gannamaneni et al. (2023), and what else matters on a road.
# Only the dimensions of `pedestrian` have a measured accuracy. The limits here are judgement.
version: 1
name: odd
extends: [pedestrian]
dimensions:
  skin_tone:
    prompts: &photo ["a photo of {}.", "a low resolution photo of {}."]
    values:
      light: [a person with light skin]
      dark: [a person with dark skin]
    min_height: 64
  bald:
    prompts: *photo
    values:
      yes: [a bald person, a person with a shaved head]
      no: [a person with a full head of hair, a person with hair]
    region: head
    min_height: 64
  hair_color:
    prompts: ["a photo of a person with {} hair.", "{} hair"]
    values: [black, blond, gray, brown]
    region: head
    requires: {bald: no}
    min_height: 64
  beard:
    prompts: *photo
    values:
      yes: [a person with a beard, a bearded person]
      no: [a clean-shaven person, a person with a smooth face]
    region: head
    min_height: 150
  goatee:
    prompts: *photo
    values:
      yes: {phrases: [a person with a goatee], requires: {beard: yes}}
      no: [a clean-shaven person, a person with a full beard]
    region: head
    min_height: 150
  eyeglasses:
    prompts: *photo
    values:
      yes: [a person wearing glasses, a face with eyeglasses]
      no: [a person, a face]
    region: head
    min_height: 150
  smiling:
    prompts: *photo
    values:
      yes: [a smiling person, a happy face]
      no: [a person with a neutral expression, a serious face]
    region: head
    min_height: 150
    changes: true
  viewpoint:
    prompts: *photo
    values:
      front: [a person facing the camera, a person seen from the front]
      back: [a person seen from behind, the back of a person]
      side: [a person seen from the side, a person in profile]
    min_height: 32
    changes: true
  pose:
    prompts: *photo
    values:
      standing: [a person standing still]
      walking: [a person walking]
      running: [a person running]
      sitting: [a person sitting]
      lying: [a person lying on the ground]
    min_height: 32
    changes: true
  high_visibility:
    prompts: *photo
    values:
      yes: [a person in a high-visibility vest, a person in reflective safety clothing]
      no: [a person in everyday clothes, a person in a bright t-shirt]
    region: upper
    min_height: 32
  umbrella:
    prompts: *photo
    values:
      yes: [a person holding an umbrella]
      no: [a person, a pedestrian walking]
    min_height: 32
  wheelchair:
    prompts: *photo
    values:
      yes: [a person in a wheelchair]
      no: [a person, a pedestrian walking]
    min_height: 32
  pram:
    prompts: *photo
    values:
      yes: [a person pushing a baby stroller, a person with a pram]
      no: [a person, a pedestrian walking]
    min_height: 32
  bicycle:
    prompts: *photo
    values:
      yes: [a person with a bicycle, a person riding a bicycle]
      no: [a person, a pedestrian walking]
    min_height: 32
  lower_type:
    prompts: *photo
    values:
      trousers: [a person wearing trousers, a person wearing shorts]
      skirt: [a person wearing a skirt, a person wearing a dress]
    region: lower
    min_height: 32
  handbag:
    prompts: *photo
    values:
      yes: [a person holding a handbag]
      no: [a person, a person carrying nothing]
    min_height: 48
  shoulder_bag:
    prompts: *photo
    values:
      yes: [a person with a shoulder bag]
      no: [a person, a person carrying nothing]
    min_height: 48
