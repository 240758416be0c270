// Tight loops over what the hook and the page runtime watch. Each returns a count, which is checked.

const repeat = (count, step) => {
  for (let at = 0; at < count; at++) step(at);
};

/** Starts `count` things at once, and resolves when each has called back. */
const gather = (count, start) =>
  new Promise((resolve) => {
    let done = 0;
    start(() => ++done === count && resolve(done));
  });

/** One question after another. */
const converse = (count, peer, send) =>
  gather(count, (arrived) => {
    let left = count;
    peer.onmessage = () => {
      arrived();
      if (--left > 0) send(left);
    };
    send(left);
  });

const flood = (count, peer, send) =>
  gather(count, (arrived) => {
    peer.onmessage = arrived;
    repeat(count, send);
  });

async function inTurn(count, step) {
  let done = 0;
  while (done < count) await step(done++);
  return done;
}

/** @param {string} socketUrl of a server that sends each message back */
export async function prepareLoops(socketUrl) {
  const echo = new Blob(["onmessage = ({ data }) => postMessage(data)"]);
  const worker = new Worker(URL.createObjectURL(echo));
  const socket = new WebSocket(socketUrl);
  await new Promise((resolve) => socket.addEventListener("open", resolve));
  const toWorker = (at) => worker.postMessage(at);
  await converse(1, worker, toWorker);

  const stage = document.getElementById("stage");
  const cells = Array.from({ length: 100 }, () => document.createElement("span"));
  const line = document.createElement("p");
  stage.append(line, ...cells);
  let writes = 0;
  const write = (element) => {
    element.textContent = ++writes;
  };

  return {
    timers: (count) => gather(count, (fired) => repeat(count, () => setTimeout(fired))),
    cleared: async (count) => {
      repeat(count, () => clearTimeout(setTimeout(() => {}, 100)));
      return count;
    },
    writingTimers: (count) =>
      gather(count, (fired) => repeat(count, () => setTimeout(() => write(line) ?? fired()))),
    promises: (count) => inTurn(count, (at) => Promise.resolve(at).then(Math.abs)),
    writes: (count) => inTurn(count, () => write(line)),
    spreadWrites: (count) => inTurn(count, (at) => write(cells[at % cells.length])),
    reads: (count) => {
      const reader = new ReadableStream({ pull: (stream) => stream.enqueue(0) }).getReader();
      return inTurn(count, () => reader.read());
    },
    fetches: (count) => inTurn(count, async () => (await fetch("/echo")).text()),
    xhrs: (count) =>
      inTurn(
        count,
        () =>
          new Promise((resolve) => {
            const request = new XMLHttpRequest();
            request.open("GET", "/echo");
            request.onload = resolve;
            request.send();
          }),
      ),
    workerFlood: (count) => flood(count, worker, toWorker),
    workerTurns: (count) => converse(count, worker, toWorker),
    socketFlood: (count) => flood(count, socket, (at) => socket.send(at)),
  };
}
