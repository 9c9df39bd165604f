"""The chip's number types (`types`), exact conversions between them (`rounding`) and what `Cast` allows (`casts`)."""
