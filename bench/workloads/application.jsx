// An order list in React and Material UI. Each step fetches a page of orders and draws it.

import { Button, Checkbox, Chip, Table, TableBody, TableCell, TableRow } from "@mui/material";
import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

function Order({ id, customer, total, isPaid }) {
  const [isChosen, setChosen] = useState(false);
  return (
    <TableRow hover selected={isChosen}>
      <TableCell>
        <Checkbox checked={isChosen} onChange={() => setChosen(!isChosen)} />
      </TableCell>
      <TableCell>{id}</TableCell>
      <TableCell>{customer}</TableCell>
      <TableCell align="right">{total.toFixed(2)}</TableCell>
      <TableCell>
        <Chip label={isPaid ? "Paid" : "Open"} color={isPaid ? "success" : "warning"} />
      </TableCell>
      <TableCell>
        <Button onClick={() => setChosen(true)}>Choose</Button>
      </TableCell>
    </TableRow>
  );
}

export function prepareApplication() {
  const stage = document.getElementById("stage");
  const root = createRoot(stage);
  let page = 0;
  return {
    async orders(count) {
      let drawn = 0;
      for (let step = 0; step < count; step++) {
        const orders = await (await fetch(`/orders?page=${page++}`)).json();
        const rows = orders.map((order) => <Order key={order.id} {...order} />);
        flushSync(() =>
          root.render(
            <Table>
              <TableBody>{rows}</TableBody>
            </Table>,
          ),
        );
        // This lays the page out. To wait for a frame would round each step up to the next one.
        if (stage.offsetHeight > 0 && stage.querySelectorAll("tr").length === orders.length)
          drawn++;
      }
      return drawn;
    },
  };
}
