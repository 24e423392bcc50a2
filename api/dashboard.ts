import type { ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import express, { type RequestHandler } from 'express';

/** Where the build puts the page, as seen from this file's compiled form. */
const FILES = join(__dirname, '../dashboard');

/** Nothing inline, nothing from another origin, and no way for a script to turn text into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

function setHeaders(response: ServerResponse, file: string): void {
  response.setHeader('Content-Security-Policy', POLICY);
  response.setHeader('X-Content-Type-Options', 'nosniff');
  response.setHeader('Referrer-Policy', 'no-referrer');
  // An asset has a hash of its content in its name.
  response.setHeader('Cache-Control', dirname(file) === FILES ? 'no-cache' : 'max-age=31536000, immutable');
}

export const dashboard: RequestHandler = express.static(FILES, { setHeaders, redirect: false });
