import { route } from "@/app/v1/route-definition";
import {
  deviceListSchema,
  deviceSchema,
  newDeviceBody,
  recognisedDeviceSchema,
  subscriptionBody,
} from "@/lib/protocol/devices";
import { addDevice, listDevices, recogniseDevice, removeDevice, testDevice } from "@/lib/services/accounts/devices";

export const deviceRoutes = [
  route(
    "GET /v1/devices",
    { summary: "List your devices that get notifications", response: deviceListSchema },
    ({ actor }) => listDevices(actor),
  ),
  route(
    "POST /v1/devices",
    { summary: "Send notifications to this browser", body: newDeviceBody, response: deviceSchema, status: 201 },
    ({ actor, request, body }) => addDevice(actor, request.headers, body),
  ),
  route(
    "POST /v1/devices/recognise",
    {
      summary: "Tie this browser's subscription to its present login",
      body: subscriptionBody,
      response: recognisedDeviceSchema,
    },
    ({ actor, request, body }) => recogniseDevice(actor, request.headers, body.endpoint),
  ),
  route("DELETE /v1/devices/:id", { summary: "Remove a device", status: 204 }, ({ actor, params }) =>
    removeDevice(actor, params.id),
  ),
  route("POST /v1/devices/:id/test", { summary: "Send a test notification", status: 204 }, ({ actor, params }) =>
    testDevice(actor, params.id),
  ),
];
