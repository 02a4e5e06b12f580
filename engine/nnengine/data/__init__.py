"""From a config's data and features to the matrices that a network trains on."""
