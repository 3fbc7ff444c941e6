//! The debugger command for each kind of trusted input.

use cuecast_core::host::{Button, DragPhase, Input, Key, Point};
use serde_json::{Value, json};

const META: u8 = 4;
const SHIFT: u8 = 8;

pub fn command_for(input: &Input, is_mac: bool) -> (&'static str, Value) {
    match input {
        Input::MouseMove { at, held } => mouse("mouseMoved", *at, held.then_some(Button::Left), *held, 0),
        Input::MouseDown { at, button, count } => mouse("mousePressed", *at, Some(*button), true, *count),
        Input::MouseUp { at, button, count } => mouse("mouseReleased", *at, Some(*button), false, *count),
        Input::KeyDown(key) => {
            let (method, mut event) =
                key_event(if key.text.is_empty() { "rawKeyDown" } else { "keyDown" }, key);
            event["text"] = json!(key.text);
            event["commands"] = json!(editing_command(key).filter(|_| is_mac).as_slice());
            (method, event)
        }
        Input::KeyUp(key) => key_event("keyUp", key),
        Input::InsertText(text) => ("Input.insertText", json!({ "text": text })),
        Input::Drag { phase, at, data } => {
            let phase = match phase {
                DragPhase::Enter => "dragEnter",
                DragPhase::Over => "dragOver",
                DragPhase::Drop => "drop",
                DragPhase::Cancel => "dragCancel",
            };
            ("Input.dispatchDragEvent", json!({ "type": phase, "x": at.x, "y": at.y, "data": data }))
        }
    }
}

fn mouse(kind: &str, at: Point, button: Option<Button>, is_down: bool, count: u8) -> (&'static str, Value) {
    let (name, bit) = match button {
        Some(Button::Left) => ("left", 1),
        Some(Button::Right) => ("right", 2),
        None => ("none", 0),
    };
    let (buttons, force) = if is_down { (bit, 0.5) } else { (0, 0.0) };
    let event = json!({ "type": kind, "x": at.x, "y": at.y, "button": name, "buttons": buttons, "force": force, "clickCount": count });
    ("Input.dispatchMouseEvent", event)
}

fn key_event(kind: &str, key: &Key) -> (&'static str, Value) {
    let Key { key, code, key_code, modifiers, .. } = key;
    let event = json!({ "type": kind, "key": key, "code": code, "windowsVirtualKeyCode": key_code, "modifiers": modifiers });
    ("Input.dispatchKeyEvent", event)
}

/// On macOS the system, not the page, turns these keys into edits, and the debugger's keys bypass it.
fn editing_command(key: &Key) -> Option<&'static str> {
    Some(match (key.modifiers, key.code.as_str()) {
        (META, "KeyA") => "selectAll",
        (META, "KeyC") => "copy",
        (META, "KeyV") => "paste",
        (META, "KeyX") => "cut",
        (META, "KeyZ") => "undo",
        (modifiers, "KeyZ") if modifiers == META | SHIFT => "redo",
        (0, "Backspace") => "deleteBackward",
        (0, "Delete") => "deleteForward",
        _ => return None,
    })
}
