// The facts that a description gives about an element, one bit each. This is their only definition:
// runner-wasm/elements/build.rs makes the enum `Flag` of it. Saved descriptions hold these bits, so add new ones at the end.
/* exported FLAG */

const FLAG = {
  /** Neither it nor an ancestor is `display: none`, and no closed `<details>` holds it. */
  rendered: 1 << 0,
  visibilityHidden: 1 << 1,
  /** `display: inline` or `contents`. */
  inline: 1 << 2,
  /** `display: inline-block`, `inline-flex` and the like. */
  inlineBox: 1 << 3,
  /** `cursor: pointer`, which children inherit. */
  pointerCursor: 1 << 4,
  /** Its own opacity is 0. */
  transparent: 1 << 5,
  /** `position: absolute` or `fixed`. */
  floating: 1 << 6,
  fixed: 1 << 7,
  /** It has more content than it shows, and a person can scroll to it. */
  scrolls: 1 << 8,
  /** A checked input or a selected option. */
  checked: 1 << 9,
  /** `:disabled`. */
  disabled: 1 << 10,
  focused: 1 << 11,
  /** `isContentEditable`. */
  editable: 1 << 12,
  /** `:modal`. */
  modal: 1 << 13,
  /** It matches the CSS selector that the description was asked with. */
  matched: 1 << 14,
  ignoresPointer: 1 << 15,
  /** It has been `type=password`, or a secret was typed into it. */
  heldSecret: 1 << 16,
  /** Its `overflow` is not `visible`. */
  clips: 1 << 17,
  /** Its `position` is not `static`. */
  positioned: 1 << 18,
  /** `cursor: text`, which children inherit. */
  textCursor: 1 << 19,
  /** It has an attribute such as `onclick` or `onmousedown`. */
  pressHandler: 1 << 20,
  /** Its `::before` is not inline. */
  beforeIsBox: 1 << 21,
  afterIsBox: 1 << 22,
  indeterminate: 1 << 23,
  /** Some of its children were left out, as having nothing to do with the description's filter. */
  pruned: 1 << 24,
  /** An item of such a list that was kept only for its place or its shape. */
  sample: 1 << 25,
};
