"""Tables as people save them: from a file's bytes to named columns of numbers and labels."""
