// Ratings and steppers: numbers that are set by pressing.

const MOST_STEPPER_PRESSES = 300;

/**
 * The stars of a rating: a short row of like things without words.
 * @param {Element} element
 * @returns {Element[]}
 */
function starsIn(element) {
  const children = childElementsOf(element).filter(
    (child) => isShown(child) && child.getBoundingClientRect().width > 4,
  );
  if (children.length === 1) return starsIn(children[0]);
  const isStar = (/** @type {Element} */ child) =>
    child.localName === children[0].localName &&
    !piecesIn(child).some(({ text }) => hasWords(text));
  const isPressable = children.some(
    (child) => isControl(child) || getComputedStyle(child).cursor === "pointer",
  );
  // Buttons with names of their own are a toolbar.
  const names = new Set(
    children.map((child) => withoutDigits(nameOf(child, "button")).replace(/s$|[^\p{L} ]/gu, "")),
  );
  const boxes = children.map((child) => child.getBoundingClientRect());
  const isEven = boxes.every(
    (box, at) =>
      Math.abs(box.width - boxes[0].width) < 4 && (at === 0 || box.left !== boxes[0].left),
  );
  const isRow = children.length >= 3 && children.length <= 10 && isEven && children.every(isStar);
  return isRow && isPressable && names.size === 1 ? children : [];
}

/**
 * How many stars are lit: those that look like the first, unless all do.
 * @param {Element[]} stars
 * @returns {number | undefined} `undefined` if none or all are
 */
function litStarsOf(stars) {
  const radios = stars.map((star) =>
    star.matches("[aria-checked]") ? star : star.querySelector("[aria-checked]"),
  );
  if (radios.every(Boolean)) return radios.findLastIndex((radio) => radio && isChecked(radio)) + 1;
  const looks = stars.map(lookOfStar);
  const count = looks.findIndex((look) => look !== looks[0]);
  return count < 0 ? undefined : count;
}

/** @param {Element} star */
function lookOfStar(star) {
  const lookOf = (/** @type {Element} */ part) =>
    [undefined, "::before", "::after"].map((pseudo) => {
      const { color, fill, content, opacity, backgroundColor, backgroundImage, fontWeight } =
        getComputedStyle(part, pseudo);
      return [
        color,
        fill,
        content,
        opacity,
        backgroundColor,
        backgroundImage,
        fontWeight,
        part.getAttribute("d"),
        part.getAttribute("src"),
      ];
    });
  return JSON.stringify([star.textContent, [star, ...star.querySelectorAll("*")].map(lookOf)]);
}

/**
 * @param {Element} field
 * @param {string} value
 * @returns {Steps<Result>}
 */
async function* setRating(field, value) {
  const present = followerOf(field);
  const stars = () => {
    const found = starsIn(present());
    return (found.length > 0 ? found : fieldsIn(field)).sort(
      (a, b) => a.getBoundingClientRect().left - b.getBoundingClientRect().left,
    );
  };
  const [wanted, most] = [numberIn(value), stars().length];
  if (!Number.isInteger(wanted) || wanted < 1 || wanted > most)
    throw badValue(words`a number from 1 to ${most}`, value);
  // Stars light up under the pointer.
  const look = async function* () {
    yield/** @type {Task} */ ({ do: "pointAway" });
    await awaitReaction();
    await untilStill();
  };
  const pressStar = async function* (/** @type {number} */ count) {
    yield* press(() => stars()[count - 1], setting.patience);
    yield* look();
  };
  yield* look();
  // When all look alike, only one that is pressed shows how a lit one looks.
  if (wanted === most && litStarsOf(stars()) === undefined) yield* pressStar(most - 1);
  let lit = lookOfStar(stars()[0]);
  if (litStarsOf(stars()) !== wanted) {
    setting.isGiven = true;
    yield* pressStar(wanted);
  }
  if (wanted < most) lit = litStarsOf(stars()) === undefined ? "" : lookOfStar(stars()[0]);
  const read = () =>
    `${litStarsOf(stars()) ?? (lookOfStar(stars()[0]) === lit ? most : 0)} of ${most}`;
  const result = { element: presentField(), read, showsRead: true };
  if (read() !== `${wanted} of ${most}`)
    throw valueDiffers(result, words`star ${wanted} was clicked`);
  return result;
}

/**
 * A number between two buttons, or beside them, and nothing else.
 * @param {Element} element the wrapper, or the number
 */
function stepperAround(element) {
  for (const step of lineageOf(element).slice(0, element.matches("button,a") ? 0 : 3)) {
    if (!isBrief(step, 60)) return undefined;
    const controls = [...step.querySelectorAll("*")].filter(
      (part) => !part.matches("input") && isControl(part) && isShown(part),
    );
    const isMinus = (/** @type {Element} */ button) =>
      /^[-−–]$|decre|minus|less|fewer|down/i.test(`${collapse(button.textContent)}`) ||
      /decre|minus|less|fewer|down/i.test(markupWordsOf(button) + button.innerHTML);
    const isPlus = (/** @type {Element} */ button) =>
      /^\+$|incre|plus|more/i.test(`${collapse(button.textContent)}`) ||
      /incre|plus|more|\bup\b/i.test(markupWordsOf(button) + button.innerHTML);
    const [less, more] = [controls.find(isMinus), controls.find(isPlus)];
    const texts = () => [
      ...[...step.querySelectorAll("input")].map((input) => input.value),
      ...piecesIn(step).map(({ text }) => text),
    ];
    const now = () =>
      texts()
        .map(numberIn)
        .find((number) => !Number.isNaN(number)) ?? Number.NaN;
    if (controls.length === 2 && less && more && less !== more && !Number.isNaN(now()))
      return { less, more, now };
    if (controls.length > 2) return undefined;
  }
  return undefined;
}

/**
 * @param {Element} field
 * @param {string} value
 * @returns {Steps<Result>}
 */
async function* setStepper(field, value) {
  const present = followerOf(field);
  const stepper = () => stepperAround(present());
  const now = () => stepper()?.now() ?? Number.NaN;
  const target = numberIn(value);
  if (Number.isNaN(target)) throw badValue(words`a number`, value);
  let step = 0;
  for (
    let presses = 0;
    Math.abs(target - now()) > step / 2 && presses < MOST_STEPPER_PRESSES && !isOutOfTime();
    presses++
  ) {
    const before = now();
    const button = () => stepper()?.[target > before ? "more" : "less"];
    if (isDisabled(button() ?? field)) break;
    yield* press(button, setting.patience);
    await awaitReaction(() => now() !== before);
    if (now() === before) break;
    step = Math.abs(now() - before);
  }
  await awaitReaction();
  const result = { element: presentField(), read: () => String(now()), showsRead: true };
  if (!(Math.abs(target - now()) <= step / 2))
    throw valueDiffers(result, words`its buttons were pressed`);
  return now() === target ? result : { ...result, note: words`the nearest that it takes` };
}
