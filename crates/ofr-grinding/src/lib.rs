//! Models of roundness in plunge centerless grinding.
