"""What kernels are built from: compile flags, exact arithmetic, vectors and thread teams."""
