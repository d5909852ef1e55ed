import { randomUUID } from "node:crypto";
import { ADMINS, OUR_ADMIN, OUR_ADMIN_PAGE } from "../answers";

const newAccount = () => ({ name: randomUUID() });
const account = async ({ ask }) => ({ id: (await ask("POST", "/service-accounts", newAccount())).id });
const tokenFor = ({ id }) => ({ name: "Script", scopes: ["read"], membershipId: id });

export const SERVICE_ACCOUNT_ROWS = [
  { route: "addServiceAccount", action: "addServiceAccountAction", gives: ADMINS, body: newAccount },
  { path: "/settings/people/[id]", gives: OUR_ADMIN_PAGE, on: account },
  { route: "createToken", action: "createTokenAction", gives: OUR_ADMIN, on: account, body: tokenFor },
  {
    route: "revokeToken",
    gives: "401 404 404 404 404 ok  404",
    on: async (world) => ({ id: (await world.ask("POST", "/tokens", tokenFor(await account(world)))).id }),
  },
  { route: "removeMember", gives: OUR_ADMIN, on: account },
];
