"""What residents may share: sources and their health, readings, people and objects, devices and who holds them."""
