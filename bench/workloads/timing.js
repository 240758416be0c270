// Runs a workload when the page's server or a click says so, and tells the server what it took.

const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

/**
 * @param {string} controlUrl a socket that gives orders
 * @param {Record<string, (count: number) => Promise<number>>} workloads
 */
export function takeOrders(controlUrl, workloads) {
  const control = new WebSocket(controlUrl);
  const run = async ({ name, count }) => {
    const started = performance.now();
    const done = await workloads[name](count);
    // Work that was put off until the task's end is a cost too.
    await nextTask();
    control.send(JSON.stringify({ ms: performance.now() - started, done }));
  };
  control.onmessage = ({ data }) => {
    const order = JSON.parse(data);
    if (!order.waitsForClick) return run(order);
    document.getElementById("run").onclick = () => run(order);
    control.send("{}");
  };
}
