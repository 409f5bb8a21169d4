# The wording of `pedestrian` before found parts. Calibrations that were fitted to it bring it back.
version: 1
name: pedestrian
dimensions:
  gender:
    prompts: &photo ["a photo of {}.", "a low resolution photo of {}."]
    values:
      male: [a man, a male pedestrian, a man seen from behind]
      female: [a woman, a female pedestrian, a woman seen from behind]
  hair_length:
    prompts: *photo
    values:
      short: [a person with short hair, a head with short cropped hair, a person with very short hair]
      long: [a person with long hair, a head with long hair, a person with shoulder-length hair, a person with a hair bun]
    region: head
  upper_color:
    prompts:
      - a photo of a person wearing a {} shirt.
      - a photo of a person wearing a {} jacket.
      - a blurry photo of a {} top.
    values:
      black: [black]
      white: [white]
      gray: [gray]
      red: [red]
      orange: [orange]
      yellow: [yellow]
      green: [green]
      blue: [blue, navy blue]
      purple: [purple]
      pink: [pink]
      brown: [brown]
    region: upper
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
    region: lower
  sleeves:
    prompts: *photo
    values:
      short: [a person in a short-sleeved top, a person with bare arms, short sleeves]
      long: [a person in a long-sleeved top, a person with arms covered by long sleeves, a person in a sweater]
    region: upper
  lower_length:
    prompts: *photo
    values:
      short: [a person wearing shorts, a person wearing shorts or a skirt, knee-length shorts]
      long: [a person wearing long pants, a person wearing long trousers, full-length pants]
    region: lower
  hat:
    prompts: *photo
    values:
      yes: [a person wearing a hat, a hat, a head with a hat, a person wearing a cap]
      no: [a person, a head of hair, a head with no hat]
    region: head
