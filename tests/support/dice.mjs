// Random choices that a seed repeats.

export class Dice {
  #state;

  constructor(seed) {
    this.#state = BigInt(seed);
  }

  below(limit) {
    this.#state = BigInt.asUintN(64, this.#state * 6364136223846793005n + 1442695040888963407n);
    return Number(this.#state >> 33n) % limit;
  }

  oneIn = (count) => this.below(count) === 0;
  pick = (items) => items[this.below(items.length)];
}
