"""WASD walks, space jumps and the mouse shoots. Give an invite to join; without one, this hosts."""

import math
import sys

from shooter import EYE, Controls, Drone, Player, Shooter, Shot, heading
from ursina import (
    Entity,
    Mesh,
    Text,
    Ursina,
    Vec3,
    application,
    camera,
    clamp,
    color,
    destroy,
    held_keys,
    load_model,
    mouse,
    window,
)

import tickwire as tw

SENSITIVITY = 90  # degrees for one window's height of mouse travel
entities = {}  # by the id of the state that each one shows
tapped = set()  # a tap can begin and end between two frames


def input(key):
    """Ursina calls this for each key and button."""
    tapped.add(key)
    if key == "escape":
        application.quit()


def update():
    """Ursina calls this once a frame."""
    frame = client.update(read_controls())
    show_states(frame)
    for event in frame.events:
        if isinstance(event, Shot) and (shooter := frame.get(event.source, Player)):
            show_shot(shooter, event)
    if me := frame.me:
        camera.position = Vec3(*me.eye())
    text = f"Health {me.health}   Score {me.score}" if me and not frame.reason else frame.reason
    if text != status.raw_text:  # Ursina rebuilds a text whenever it is assigned
        status.text = text


def read_controls():
    """Turns the camera at once, and leaves walking to the rules."""
    camera.rotation_y += mouse.velocity.x * SENSITIVITY
    camera.rotation_x = clamp(camera.rotation_x - mouse.velocity.y * SENSITIVITY, -89, 89)
    controls = Controls(
        walk=(held_keys["d"] - held_keys["a"], held_keys["w"] - held_keys["s"]),
        yaw=math.radians(camera.rotation_y),
        pitch=math.radians(camera.rotation_x),
        jump="space" in tapped,
        fire="left mouse down" in tapped or mouse.left,
    )
    tapped.clear()
    return controls


def show_states(frame):
    """Keeps one entity for each state in the frame, bar the player's own."""
    states = {state.id: state for state in frame.all(tw.State) if state is not frame.me}
    for gone in entities.keys() - states.keys():
        destroy(entities.pop(gone))
    for state in states.values():
        if state.id not in entities:
            entities[state.id] = make_entity(state)
        entities[state.id].position = Vec3(*state.position)
        if isinstance(state, Player):
            entities[state.id].rotation_y = math.degrees(state.yaw)


def make_entity(state):
    if isinstance(state, Drone):
        return Entity(model="sphere", scale=2 * state.radius, color=color.yellow)
    feet = Entity()
    Entity(parent=feet, model="sphere", y=0.7, scale=(0.8, 1.4, 0.8), color=color.red)
    Entity(parent=feet, model="sphere", y=EYE, scale=0.5, color=color.salmon)
    Entity(parent=feet, model="cube", y=EYE, z=0.2, scale=(0.35, 0.1, 0.15), color=color.black)
    return feet


def show_shot(shooter, shot):
    muzzle = shooter.eye() + heading(shooter.yaw + 0.6, 0.4) * 0.5
    ends = [Vec3(*muzzle), Vec3(*shot.end)]
    tint = color.red if shot.target else color.white
    destroy(Entity(model=Mesh(vertices=ends, mode="line", thickness=3), color=tint), delay=0.08)
    destroy(Entity(model="sphere", position=ends[1], scale=0.2, color=tint), delay=0.3)


app = Ursina(title="Shooter", size=(960, 540), borderless=False)
window.editor_ui.enabled = False
window.color = color.rgb(0.45, 0.65, 0.9)
# Without `use_deepcopy`, Ursina caches the model on disk and misses later edits to the file.
Entity(model=load_model("yard.obj", use_deepcopy=True), texture="white_cube")
Text("+", origin=(0, 0), scale=1.5)
status = Text("Joining", position=(-0.85, 0.47), scale=1.3, use_tags=False)
camera.fov, mouse.locked = 90, True

game = Shooter()
with tw.connect(game, sys.argv[1]) if sys.argv[1:] else tw.host(game, port=0) as client:
    print("To join: python play.py", client.invite)
    app.run()
