"""What a station's elements do to people. It is one thread's work, once a step: see `operate`."""
