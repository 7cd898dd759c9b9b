// A definition of `combine` from another compiler. Its parameters are `const`, so they are passed by value.
#version 450

float square(float side) { return side * side; }

float combine(const float a, const float b) { return sqrt(square(a) + square(b)); }
