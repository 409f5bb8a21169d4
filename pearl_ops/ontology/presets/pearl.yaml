# PEARL's 25 categories (Vijay et al., 2025). readers/attributes/mappings/pearl.csv pairs them with its columns.
# "Other" is no value here, because no prompt describes it. None has an accuracy measured on PEARL.
version: 1
name: pearl
dimensions:
  gender:
    prompts: &photo ["a photo of {}.", "a low resolution photo of {}."]
    values:
      male: [a man, a male pedestrian]
      female: [a woman, a female pedestrian]
    min_height: 32
    min_clarity: &fog 0.14
  age_group:
    prompts: *photo
    values:
      teenager: [a teenager]
      young: [a young adult]
      adult: [a middle-aged adult]
      old: [an elderly person]
    min_height: 64
    min_clarity: *fog
  hair:
    prompts: *photo
    values:
      short: [a person with short hair]
      long: [a person with long hair]
      bald: [a bald person]
    region: head
    min_height: 48
    min_clarity: *fog
  hair_color:
    prompts: ["a photo of a person with {} hair.", "{} hair"]
    values: [black, blond, white]
    region: head
    requires: {hair: [short, long]}
    min_height: 64
    min_clarity: *fog
  upper_garment:
    prompts: ["a photo of a person wearing {}.", "a photo of {}."]
    values:
      t-shirt: [a t-shirt]
      shirt: [a buttoned shirt]
      dress: [a dress]
      jacket: [a jacket]
      suit: [a suit]
      coat: [a coat]
      sweater: [a sweater]
      formal: [formal office clothes]
      bare: [no shirt]
      burqa: [a burqa]
      saree: [a saree]
    region: upper
    min_height: 32
    min_clarity: *fog
  sleeve_length:
    prompts: ["a photo of a person wearing {}.", "a photo of {}."]
    values:
      short: [a short-sleeved top]
      long: [a long-sleeved top]
      sleeveless: [a sleeveless top]
    region: upper
    requires: {upper_garment: &dressed [t-shirt, shirt, dress, jacket, suit, coat, sweater, formal, burqa, saree]}
    min_height: 32
    min_clarity: *fog
  upper_color:
    prompts: ["a photo of a {} shirt.", "a photo of a person in a {} top."]
    values: [black, white, gray, red, orange, yellow, green, blue, purple, pink, brown]
    region: upper
    requires: {upper_garment: *dressed}
  lower_garment:
    prompts: ["a photo of a person wearing {}.", "a photo of {}."]
    values:
      shorts: [shorts]
      jeans: [jeans]
      pants: [pants]
      skirt: [a skirt]
      burqa: [a burqa]
      saree: [a saree]
    region: lower
    min_height: 32
    min_clarity: *fog
  lower_color:
    prompts: ["a photo of {} pants.", "a photo of {} shorts."]
    values: [black, white, gray, red, orange, yellow, green, blue, purple, pink, brown]
    region: lower
  facing:
    prompts: *photo
    values:
      front: [a person facing the camera]
      back: [a person seen from behind]
      left: [a person facing left]
      right: [a person facing right]
    min_height: 32
    changes: true
  occluded:
    prompts: *photo
    values:
      yes: [a person partly hidden behind something]
      no: [a fully visible person]
    min_height: 32
    changes: true
  occluded_part:
    prompts: *photo
    values:
      head: [a person whose head is hidden]
      upper body: [a person whose upper body is hidden]
      lower body: [a person whose legs are hidden]
    requires: {occluded: yes}
    min_height: 32
    changes: true
  posture:
    prompts: *photo
    values:
      standing: [a person standing, a person walking]
      sitting: [a person sitting]
    min_height: 32
    changes: true
  activity:
    prompts: *photo
    values:
      standing: {phrases: [a person standing still], requires: {posture: standing}}
      walking: {phrases: [a person walking], requires: {posture: standing}}
      running: {phrases: [a person running], requires: {posture: standing}}
      sitting: {phrases: [a person sitting], requires: {posture: sitting}}
      phoning: [a person using a phone]
      cycling: [a person cycling]
      pulling: [a person pulling a trolley]
      talking: [a person talking to someone]
    min_height: 48
    changes: true
  hat:
    prompts: *photo
    values:
      yes: [a person wearing a hat]
      no: [a person, a bareheaded person]
    region: head
    min_height: 48
    min_clarity: *fog
  eyeglasses:
    prompts: *photo
    values:
      yes: [a person wearing glasses]
      no: [a person]
    region: head
    min_height: 150
    min_clarity: *fog
  face_mask:
    prompts: *photo
    values:
      yes: [a person wearing a face mask]
      no: [a person]
    region: head
    min_height: 100
    min_clarity: *fog
  bag:
    prompts: *photo
    values:
      yes: [a person carrying a bag, a person with a backpack]
      no: [a person carrying nothing, a person]
    min_height: 48
  bag_type:
    prompts: ["a photo of a person with {}.", "a photo of {}."]
    values:
      handbag: [a handbag]
      backpack: [a backpack]
      plastic bag: [a plastic bag]
      suitcase: [a suitcase]
      trolley: [a trolley bag]
      shoulder bag: [a shoulder bag]
    requires: {bag: yes}
    min_height: 48
  body_shape:
    prompts: *photo
    values:
      thin: [a thin person]
      average: [a person of average build]
      heavy: [a heavy person]
    min_height: 48
  stature:
    prompts: *photo
    values:
      short: [a short person]
      average: [a person of average height]
      tall: [a tall person]
    min_height: 48
  boots:
    prompts: *photo
    values:
      yes: [boots, closed shoes]
      no: [sandals, bare feet]
    region: feet
    min_height: 64
    min_clarity: *fog
  boots_color:
    prompts: ["a photo of {} shoes.", "a photo of {} boots."]
    values: [black, white, blue, gray]
    region: feet
    requires: {boots: yes}
    min_height: 64
    min_clarity: *fog
  conditions:
    prompts: *photo
    values:
      day: [a person on a sunny day]
      night: [a person at night]
      rain: [a person in the rain]
      snow: [a person in the snow]
  accessory:
    prompts: *photo
    values:
      nothing: [a person, a person with empty hands]
      phone: [a person holding a phone]
      trolley: [a person with a trolley]
      umbrella: [a person with an umbrella]
      bicycle: [a person with a bicycle]
      motorbike: [a person with a motorbike]
    min_height: 48
