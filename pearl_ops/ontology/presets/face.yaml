# The CelebA dimensions of Gannamaneni et al. (2023), for pictures of a face. None has a measured accuracy.
version: 1
name: face
dimensions:
  gender:
    prompts: &photo ["a photo of {}.", "a low resolution photo of {}."]
    values:
      male: [a man, a man's face]
      female: [a woman, a woman's face]
  face_age:
    prompts: *photo
    values:
      young: [a young person, a young face]
      old: [an old person, a middle-aged face]
  pale_skin:
    prompts: *photo
    values:
      yes: [a person with very pale skin]
      no: [a person, a person with tanned skin]
  bald:
    prompts: *photo
    values:
      yes: [a bald person, a person with a shaved head]
      no: [a person with a full head of hair, a person with hair]
  hair_color:
    prompts: ["a photo of a person with {} hair.", "{} hair"]
    values: [black, blond, gray, brown]
    requires: {bald: no}
  beard:
    prompts: *photo
    values:
      yes: [a person with a beard, a bearded person]
      no: [a clean-shaven person, a person with a smooth face]
  goatee:
    prompts: *photo
    values:
      yes: {phrases: [a person with a goatee], requires: {beard: yes}}
      no: [a clean-shaven person, a person with a full beard]
  eyeglasses:
    prompts: *photo
    values:
      yes: [a person wearing glasses, a face with eyeglasses]
      no: [a person, a face]
  smiling:
    prompts: *photo
    values:
      yes: [a smiling person, a happy face]
      no: [a person with a neutral expression, a serious face]
    changes: true
  hat:
    prompts: *photo
    values:
      yes: [a person wearing a hat]
      no: [a person, a bareheaded person]
