// Twins of `like_glsl.rs`. The macro KERNEL names the one to compile.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };
layout(binding = 2) readonly buffer Sizes { uint count, width; };
layout(binding = 3) writeonly buffer Out { float results[]; };

const float WEIGHTS[9] = {0.02, 0.06, 0.12, 0.19, 0.22, 0.19, 0.12, 0.06, 0.02};

float run_blur(uint id) {
    ivec2 size = ivec2(width, count / width), centre = ivec2(id % width, id / width);
    float sum = 0;
    for (int dy = -4; dy <= 4; dy++)
        for (int dx = -4; dx <= 4; dx++) {
            ivec2 at = clamp(centre + ivec2(dx, dy), ivec2(0), size - 1);
            sum += values[at.y * size.x + at.x] * WEIGHTS[dx + 4] * WEIGHTS[dy + 4];
        }
    return sum;
}

float run_n_body(uint id) {
    vec3 own = bodies[id % width].xyz, pull = vec3(0);
    for (uint other = 0; other < width; other++) {
        vec4 body = bodies[other];
        vec3 towards = body.xyz - own;
        float squared = dot(towards, towards) + 1;
        pull += towards * (body.w / (squared * squared));
    }
    return length(pull);
}

float run_sparse(uint id) {
    uint first = id % (count - 64);
    float sum = 0;
    for (uint entry = first; entry < first + 16 + id % 16; entry++) sum += values[entry] * values[words[entry] % 4096];
    return sum;
}

float run_dense(uint id) {
    uint row = id / width, column = id % width;
    float sum = 0;
    for (uint k = 0; k < width; k++) sum += values[row * width + k] * values[k * width + column];
    return sum;
}

uint rotate(uint word, int bits) { return word << bits | word >> (32 - bits); }

float run_hash(uint id) {
    uint state = id;
    for (uint index = 0; index < 64; index++)
        state = rotate(state ^ rotate(words[(id & ~63u) + index] * 0xcc9e2d51u, 15), 13) * 5 + 0xe6546b64u;
    return state >> 16;
}

float run_ray_march(uint id) {
    vec3 direction = normalize(vec3(vec2(id % width, id / width % 512) / 512 - 0.5, 1));
    float depth = 0;
    for (int stride = 0; stride < 48; stride++) {
        vec3 point = direction * depth;
        float nearest = min(min(distance(point, vec3(0, 0, 3)) - 1, point.y + 1.5), 6 - point.z);
        if (nearest < 1e-6) break;
        depth += nearest * 0.25;
    }
    return depth;
}

float run_heat(uint id) {
    uint last = count - 1;
    float around = values[max(id, 1) - 1] + values[min(id + 1, last)] + values[max(id, width) - width];
    return values[id] * 0.6 + (around + values[min(id + width, last)]) * 0.1;
}

float run_convolve(uint id) {
    uint first = min(id, count - 64);
    float sum = 0;
    for (uint tap = 0; tap < 64; tap++) sum += values[first + tap] * values[tap];
    return sum;
}

float run_sort(uint id) {
    float own[16];
    for (uint index = 0; index < 16; index++) own[index] = values[(id & ~63u) + (id + 3 * index) % 64];
    for (uint next = 1; next < 16; next++) {
        float key = own[next];
        uint hole = next;
        for (; hole > 0 && own[hole - 1] > key; hole--) own[hole] = own[hole - 1];
        own[hole] = key;
    }
    return own[id % 16];
}

shared float sums[64];

float run_scan(uint id) {
    uint lane = gl_LocalInvocationIndex;
    sums[lane] = values[id];
    for (uint level = 0; level < 6; level++) {
        barrier();
        float earlier = lane >= 1u << level ? sums[lane - (1u << level)] : 0;
        barrier();
        sums[lane] += earlier;
    }
    return sums[lane];
}

float run_tree_walk(uint id) {
    float total = 0;
    for (uint tree = 0; tree < 8; tree++) {
        float key = float((words[id] >> tree) & 1023) / 512 - 1;
        uint node = 1;
        while (node < 4096) node = 2 * node + uint(key > values[tree * 4096 + node]);
        total += node;
    }
    return total;
}

float run_histogram(uint id) {
    uint bins[8] = {0, 0, 0, 0, 0, 0, 0, 0};
    for (uint index = 0; index < 64; index++) bins[(words[(id & ~63u) + index] >> (id % 24)) % 8]++;
    uint most = 0;
    for (uint bin = 0; bin < 8; bin++) most = max(most, bins[bin]);
    return most;
}

void main() { results[gl_GlobalInvocationID.x] = KERNEL(gl_GlobalInvocationID.x); }
