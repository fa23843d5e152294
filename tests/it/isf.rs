//! ISF's inputs, passes and vertex shaders, by the pixels and the problems that they give.
