// A bumpy, textured plane under point lights.
#version 460
struct Light { vec4 position, colour; };
layout(binding = 0) readonly buffer Lights { Light lights[]; };
layout(binding = 1) uniform sampler2D surface;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    vec4 texel = texture(surface, uv);
    vec3 point = vec3(uv * 2 - 1, -1.5), normal = normalize(vec3(texel.zw - 0.5, 1)), view = -normalize(point);
    vec3 lit = vec3(0.02);
    for (int index = 0; index < lights.length(); index++) {
        vec3 towards = lights[index].position.xyz - point;
        float falloff = 1 - dot(towards, towards) / 6;
        if (falloff <= 0) continue;
        vec3 direction = normalize(towards);
        float highlight = pow(max(dot(normal, normalize(direction + view)), 0), 32);
        lit += abs(lights[index].colour.xyz) * (texel.xyz * max(dot(normal, direction), 0) + highlight) * falloff;
    }
    colour = vec4(pow(lit / (lit + 1), vec3(1 / 2.2)), 1);
}
