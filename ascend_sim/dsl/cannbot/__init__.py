"""CANNBotDSL: tensors, channels and register functions in Python, for dav-3510."""
