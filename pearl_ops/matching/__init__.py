"""Who counts as a person, which of them a detector found, and the miss-rate curve. Arrays in, arrays out."""
