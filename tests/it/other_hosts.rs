//! The names that Bonzomatic, GLSL Sandbox and KodeLife give a shader.
