"""What a file tells about its history, for `hide` and `inspect` alike."""
