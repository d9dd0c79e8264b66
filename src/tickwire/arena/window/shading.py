"""The one shader: sun, shadow, sky light, a grid on the level, the glow of a blast, and haze.

The shadow map is the level seen along the sun's rays. Each texel holds the height of the first
surface on its ray, so whatever is lower is in shadow.
"""

import tickwire as tw

SUN = tw.Vector3(0.5, 1, 0.32)  # towards it, scaled to a rise of 1
SHADOW_SPAN = 60.0  # metres across the map
SHADOW_TOP = 8.0  # the height of a white texel

VERTEX = """#version 330
in vec3 vertexPosition;
in vec3 vertexNormal;
in vec4 vertexColor;
uniform mat4 mvp;
uniform mat4 matModel;
uniform mat4 matNormal;
uniform vec4 colDiffuse;
out vec3 local;
out vec3 world;
out vec3 normal;
out vec4 colour;
void main() {
    local = vertexPosition;
    world = (matModel * vec4(vertexPosition, 1.0)).xyz;
    normal = normalize(mat3(matNormal) * vertexNormal);
    colour = vertexColor * colDiffuse;
    gl_Position = mvp * vec4(vertexPosition, 1.0);
}
"""

FRAGMENT = f"""#version 330
const vec3 SUN = vec3({SUN.x}, {SUN.y}, {SUN.z});
const float SPAN = {SHADOW_SPAN};
const float TOP = {SHADOW_TOP};
in vec3 local;
in vec3 world;
in vec3 normal;
in vec4 colour;
uniform sampler2D texture0;
uniform vec4 eye;    // w: how strong the grid is
uniform vec4 blast;  // w: how bright it is
out vec4 finalColor;

float sunlight(vec3 point) {{
    vec2 texel = ((point.xz - SUN.xz * point.y) / SPAN * vec2(1.0, -1.0) + 0.5)
        * vec2(textureSize(texture0, 0)) - 0.5;
    ivec2 at = ivec2(texel);
    vec4 heights = vec4(
        texelFetch(texture0, at, 0).r, texelFetch(texture0, at + ivec2(1, 0), 0).r,
        texelFetch(texture0, at + ivec2(0, 1), 0).r, texelFetch(texture0, at + 1, 0).r);
    vec4 lit = step(heights * TOP, vec4(point.y + 0.05));
    vec2 rows = mix(lit.xz, lit.yw, fract(texel.x));
    return mix(rows.x, rows.y, fract(texel.y));
}}

void main() {{
    vec3 n = normalize(normal);
    vec2 plane = abs(n.y) > 0.5 ? local.xz : abs(n.x) > 0.5 ? local.zy : local.xy;
    vec2 width = fwidth(plane) + 0.0001;
    vec2 lines = clamp((0.012 - abs(fract(plane + 0.5) - 0.5)) / width + 0.5, 0.0, 1.0);
    float tile = fract(dot(floor(plane), floor(plane.yx) * 0.137 + vec2(0.37, 0.61)));
    float grid = max(lines.x, lines.y) * 0.22 / (1.0 + 14.0 * max(width.x, width.y));
    vec3 base = colour.rgb * (1.0 - eye.w * (grid + 0.05 * tile));

    float foot = mix(0.72 + 0.28 * smoothstep(0.0, 1.6, world.y), 1.0, abs(n.y));
    vec3 light = vec3(0.63, 0.66, 0.75) * (0.92 + 0.14 * n.y + 0.1 * abs(n.z)) * foot;
    float facing = max(dot(n, normalize(SUN)), 0.0);
    light += vec3(0.58, 0.50, 0.34) * facing * sunlight(world + n * 0.08);
    vec3 glow = blast.xyz - world;
    light += vec3(1.0, 0.4, 0.05) * blast.w * max(dot(n, normalize(glow)) + 0.3, 0.0)
        / (2.0 + dot(glow, glow) * 0.3);

    float haze = min(distance(eye.xyz, world) / 170.0, 0.4);
    finalColor = vec4(mix(base * light, vec3(0.76, 0.82, 0.92), haze), colour.a);
}}
"""
