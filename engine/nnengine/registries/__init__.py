"""What a config can name. An entry added here reaches the kernels, the API, the page and the tests."""
