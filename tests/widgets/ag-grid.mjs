import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { COLOURS, PARTS } from "./data.mjs";

ModuleRegistry.registerModules([AllCommunityModule]);
const host = document.getElementById("host");
host.style.height = "400px";
const grid = createGrid(host, {
  columnDefs: [{ field: "part", filter: true }, { field: "colour" }, { field: "stock" }],
  rowData: PARTS.map((part, at) => ({ part, colour: COLOURS[at % 4], stock: (at * 37) % 101 })),
  rowSelection: { mode: "multiRow" },
});
window.model = () => ({
  selected: grid.getSelectedRows().map(({ part }) => part),
  sorted: grid.getColumnState().map(({ sort }) => String(sort)),
});
