# Prompts and regions were chosen on Market-1501's training split and on other cameras. measured.json has the accuracies.
version: 1
name: pedestrian
dimensions:
  gender:
    prompts: &photo ["a photo of {}.", "a low resolution photo of {}."]
    values:
      male: [a man, a male pedestrian, a man seen from behind, a boy, a guy walking]
      female: [a woman, a female pedestrian, a woman seen from behind, a girl, a lady walking]
    min_height: 32
    min_brightness: &dark 0.04
    min_clarity: &fog 0.14
    min_visibility: 0.35
  age:
    prompts: *photo
    values:
      child: [a child, a small kid]
      adult: [an adult, a young adult]
      old: [an elderly person, an old person with gray hair]
    min_height: 48
    min_brightness: *dark
    min_clarity: *fog
    min_visibility: 0.35
  hair_length:  # each value names both genders, so that neither stands in for the hair
    prompts: *photo
    values:
      short:
        - a person with short hair
        - a head with short cropped hair
        - a person with very short hair
        - a man with short hair
        - a woman with short hair
      long:
        - a person with long hair
        - a head with long hair
        - a person with shoulder-length hair
        - a woman with long hair
        - a man with long hair
        - a person with a ponytail
    region: crown
    min_height: 32
    min_brightness: *dark
    min_clarity: *fog
    min_visibility: 0.2
  upper_color:
    prompts:
      - a photo of a person wearing a {} shirt.
      - a photo of a person wearing a {} jacket.
      - a blurry photo of a {} top.
      - a low resolution photo of a {} shirt.
    values:
      black: [black]
      white: [white, bright white]
      gray: [gray, light gray]
      red: [red]
      orange: [orange]
      yellow: [yellow]
      green: [green, dark green, turquoise]
      blue: [blue, navy blue, light blue]
      purple: [purple, lavender]
      pink: [pink]
      brown: [brown]
    region: torso
    min_height: 20
    min_brightness: *dark
    min_clarity: *fog
    min_visibility: 0.35
  lower_color:
    prompts:
      - a photo of a person wearing {} pants.
      - legs in {} pants
      - a photo of {} shorts.
      - a photo of a {} skirt.
    values:
      black: [black]
      white: [white]
      gray: [gray, light gray]
      red: [red]
      orange: [orange]
      yellow: [yellow]
      green: [green, turquoise]
      blue: [blue]
      purple: [purple]
      pink: [pink]
      brown: [brown]
    region: legs
    min_height: 20
    min_brightness: *dark
    min_clarity: *fog
    min_visibility: 0.65
  sleeves:
    prompts: *photo
    values:
      short:
        - a person in a short-sleeved top
        - a person with bare arms
        - short sleeves
        - a person wearing a t-shirt
        - a person wearing short sleeves
        - a person in a sleeveless top
        - a person in a polo shirt
      long:
        - a person in a long-sleeved top
        - a person in a sweater
        - a person wearing a jacket
        - a person wearing long sleeves
        - a person wearing a coat
        - a person in a long-sleeved shirt
    region: torso
    min_height: 48
    min_brightness: *dark
    min_clarity: *fog
    min_visibility: 0.35
  lower_length:
    prompts: *photo
    values:
      short: [a person wearing shorts, a person wearing shorts or a skirt, knee-length shorts]
      long: [a person wearing long pants, a person wearing long trousers, full-length pants]
    region: legs
    min_height: 20
    min_brightness: *dark
    min_clarity: *fog
    min_visibility: 0.65
  hat:
    prompts: *photo
    values:
      yes: [a person wearing a hat, a hat, a head with a hat, a person wearing a cap, a baseball cap]
      no: [a person, a head of hair, a head with no hat, a face, a person wearing glasses]
    region: head
    min_height: 32
    min_brightness: *dark
    min_clarity: *fog
    min_visibility: 0.2
  backpack:
    prompts: *photo
    values:
      yes: [a person carrying a backpack, a person with a backpack]
      no: [a person carrying nothing, a person with a handbag, a pedestrian, a person with a shoulder bag]
    region: upper
    min_height: 48
    min_brightness: *dark
    min_clarity: *fog
    min_visibility: 0.35
