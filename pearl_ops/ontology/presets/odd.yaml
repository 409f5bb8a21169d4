# The operational design domain of Gannamaneni et al. (2023), and what else matters on a road.
# The limits here are judgement. What an outline shows, such as a pose or an umbrella, is tagged in fog too.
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
    min_clarity: &fog 0.14
  bald:
    prompts: *photo
    values:
      yes: [a bald person, a person with a shaved head]
      no: [a person with a full head of hair, a person with hair]
    region: head
    min_height: 64
    min_clarity: *fog
  hair_color:
    prompts: ["a photo of a person with {} hair.", "{} hair"]
    values: [black, blond, gray, brown]
    region: head
    requires: {bald: no}
    min_height: 64
    min_clarity: *fog
  beard:
    prompts: *photo
    values:
      yes: [a person with a beard, a bearded person]
      no: [a clean-shaven person, a person with a smooth face]
    region: head
    min_height: 150
    min_clarity: *fog
  goatee:
    prompts: *photo
    values:
      yes: {phrases: [a person with a goatee], requires: {beard: yes}}
      no: [a clean-shaven person, a person with a full beard]
    region: head
    min_height: 150
    min_clarity: *fog
  eyeglasses:
    prompts: *photo
    values:
      yes: [a person wearing glasses, a face with eyeglasses]
      no: [a person, a face]
    region: head
    min_height: 150
    min_clarity: *fog
  smiling:
    prompts: *photo
    values:
      yes: [a smiling person, a happy face]
      no: [a person with a neutral expression, a serious face]
    region: head
    min_height: 150
    min_clarity: *fog
    changes: true
  viewpoint:
    prompts: *photo
    values:
      front: [a person facing the camera, a person seen from the front, a person walking towards the camera]
      back: [a person seen from behind, the back of a person, a person walking away from the camera]
      side: [a person seen from the side, a person in profile, a side view of a person walking]
    min_height: 32
    min_clarity: *fog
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
  high_visibility:  # both values name a hard hat, so that it does not pass for a vest
    prompts: &plain ["a photo of {}."]
    values:
      yes:
        - a person wearing a safety vest
        - a person in a high-visibility vest
        - an orange safety vest
        - a fluorescent yellow vest with reflective stripes
        - a worker in a hard hat and a safety vest
        - a neon yellow vest
      no:
        - a worker in a hard hat and a jacket
        - a worker in orange coveralls and a hard hat
        - a person in a work uniform
        - a person in everyday clothes
        - a person in a bright t-shirt
        - a person wearing a jacket
        - a person wearing a t-shirt
        - a person in a sleeveless top
        - a person
        - a vest
        - a t-shirt
        - a jacket
        - a suit
    region: torso
    min_height: 32
    min_clarity: *fog
  helmet:  # “no” names the vest, so that it does not pass for a helmet
    prompts: *plain
    values:
      yes:
        - a person wearing a helmet
        - a person wearing a hard hat
        - a hard hat
        - a safety helmet
        - a yellow hard hat
        - a white hard hat
        - a worker in a hard hat
      no:
        - a bareheaded person
        - a head of hair
        - a person wearing a cap
        - a person wearing a hat
        - a person wearing a beanie
        - a baseball cap
        - a person wearing a safety vest
        - a bareheaded worker in a safety vest
        - a worker in a cap and a safety vest
        - a reflective safety vest
        - a hood
        - a hat
        - a straw hat
        - a white cap
        - a worker
        - a person
    region: crown
    min_height: 32
    min_clarity: *fog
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
    region: legs
    min_height: 32
    min_clarity: *fog
  handbag:
    prompts: *photo
    values:
      yes: [a person holding a handbag]
      no: [a person, a person carrying nothing]
    min_height: 48
    min_clarity: *fog
  shoulder_bag:
    prompts: *photo
    values:
      yes: [a person with a shoulder bag]
      no: [a person, a person carrying nothing]
    min_height: 48
    min_clarity: *fog
