# Tagged on the whole frame.
version: 1
name: scene
subject: frame
dimensions:
  weather:
    prompts: &photo ["a photo of {}.", "a low resolution photo of {}."]
    values:
      clear: [a street in clear weather, a street under a clear sky]
      overcast: [a street on an overcast day, a street under gray clouds]
      rainy: [a street in the rain, a wet street]
      snowy: [a street in the snow, a snow-covered street]
      foggy: [a street in fog, a street in thick haze]
  time_of_day:
    prompts: *photo
    values:
      day: [a street in the daytime]
      twilight: [a street at dusk, a street at dawn]
      night: [a street at night]
  place:
    prompts: *photo
    values:
      street: [a city street, a residential street]
      highway: [a highway]
      countryside: [a country road]
      market: [a market]
      station: [a railway station]
      beach: [a beach]
      campus: [a university campus]
      park: [a park]
      airport: [an airport]
      car park: [a parking lot]
