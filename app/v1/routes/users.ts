import { route } from "@/app/v1/route-definition";
import { pageQuery } from "@/lib/protocol/common";
import {
  accountChangesBody,
  accountSchema,
  colleaguesSchema,
  invitationPageSchema,
  issuedInvitationSchema,
  issuedTokenSchema,
  newInvitationBody,
  newTokenBody,
  newUserBody,
  passwordChangeBody,
  tokenPageSchema,
  tokensQuery,
  userChangesBody,
  userPageSchema,
  userSchema,
  usersQuery,
} from "@/lib/protocol/users";
import { changePassword, getAccount, markNoticesSeen, signOut, updateAccount } from "@/lib/services/accounts/account";
import { listColleagues } from "@/lib/services/accounts/colleagues";
import { invite, listInvitations, withdrawInvitation } from "@/lib/services/accounts/invitations";
import { createToken, listTokens, revokeToken } from "@/lib/services/accounts/tokens";
import { createUser, listUsers, updateUser } from "@/lib/services/accounts/users";

export const userRoutes = [
  route("GET /v1/me", { summary: "Read your own account", response: accountSchema }, ({ actor }) => getAccount(actor)),
  route(
    "PATCH /v1/me",
    { summary: "Set your personal instructions", body: accountChangesBody, response: accountSchema },
    ({ actor, body }) => updateAccount(actor, body),
  ),
  route(
    "POST /v1/me/password",
    { summary: "Change your password, signing out your other browsers", body: passwordChangeBody, status: 204 },
    ({ actor, request, body }) => changePassword(actor, request.headers, body),
  ),
  route(
    "POST /v1/me/notices/seen",
    { summary: "Mark your account's notices as seen", status: 204 },
    ({ actor, request }) => markNoticesSeen(actor, request.headers),
  ),
  route("POST /v1/logout", { summary: "End this browser's login", status: 204 }, ({ actor, request }) =>
    signOut(actor, request.headers),
  ),

  route(
    "GET /v1/people",
    { summary: "List those you can share a project with", query: pageQuery, response: colleaguesSchema },
    ({ actor, query }) => listColleagues(actor, query),
  ),
  route("GET /v1/users", { summary: "List users", query: usersQuery, response: userPageSchema }, ({ actor, query }) =>
    listUsers(actor, query),
  ),
  route(
    "POST /v1/users",
    { summary: "Add a user", body: newUserBody, response: userSchema, status: 201 },
    ({ actor, body }) => createUser(actor, body),
  ),
  route(
    "PATCH /v1/users/:id",
    { summary: "Change or disable a user", body: userChangesBody, response: userSchema },
    ({ actor, params, body }) => updateUser(actor, params.id, body),
  ),

  route(
    "GET /v1/tokens",
    { summary: "List tokens", query: tokensQuery, response: tokenPageSchema },
    ({ actor, query }) => listTokens(actor, query),
  ),
  route(
    "POST /v1/tokens",
    { summary: "Make a bearer token", body: newTokenBody, response: issuedTokenSchema, status: 201 },
    ({ actor, body }) => createToken(actor, body),
  ),
  route("DELETE /v1/tokens/:id", { summary: "Revoke a token", status: 204 }, ({ actor, params }) =>
    revokeToken(actor, params.id),
  ),

  route(
    "GET /v1/invitations",
    { summary: "List open invitations", query: pageQuery, response: invitationPageSchema },
    ({ actor, query }) => listInvitations(actor, query),
  ),
  route(
    "POST /v1/invitations",
    { summary: "Make an invitation link", body: newInvitationBody, response: issuedInvitationSchema, status: 201 },
    ({ actor, body }) => invite(actor, body),
  ),
  route("DELETE /v1/invitations/:id", { summary: "Withdraw an invitation", status: 204 }, ({ actor, params }) =>
    withdrawInvitation(actor, params.id),
  ),
];
