// The zones and the servers of a world that has several, and the choice of the zone that is shown.

import { call, zone } from "./api.js";
import { button, card, counted, h, menu, refill, rounded, table } from "./dom.js";
import { changing, poll } from "./session.js";

/** @param {ZoneStatus[]} zones */
export function zonePicker(zones) {
  const picker = menu(zones.map((it) => [it.zone, it.zone]));
  picker.ariaLabel = "Zone";
  picker.value = zone?.toLowerCase() ?? zones[0].zone;
  picker.addEventListener("change", () => (location.search = `?zone=${picker.value}`));
  return picker;
}

export function zonesPage() {
  const [zoneList, serverList] = [h("div"), h("div")];
  const page = h("div", { class: "page" }, card("Zones", zoneList), card("Servers", serverList));
  /** @param {ZoneStatus} it */
  const zoneRow = (it) => [
    it.zone,
    h("span", { class: `pill ${it.running ? "good" : "bad"}` }, it.running ? "Running" : "Down"),
    it.server ?? "",
    counted(it.entities),
    counted(it.clients),
    rounded(it.tickMs, 2),
    rounded(it.commitsPerS, 1),
  ];
  /** @param {ServerStatus} it */
  const serverRow = ({ address, draining }) => [
    address,
    draining ? "Draining" : "Serving",
    button(
      draining ? "Take zones again" : "Drain",
      () => call("Drain", { server: address, undo: draining }),
      { "data-key": `drain ${address}`, ...changing() },
    ),
  ];
  poll(page, 1000, async () => {
    const { zones, servers } = await call("ListZones", {});
    const headings = ["Zone", "State", "Server", "Entities", "Clients", "Tick, ms", "Commits/s"];
    refill(zoneList, zones, () => [table(headings, zones.map(zoneRow), "No zones.")]);
    refill(serverList, servers, () => [
      table(["Server", "State", "Hand-over"], servers.map(serverRow), "No servers."),
    ]);
  });
  return page;
}
