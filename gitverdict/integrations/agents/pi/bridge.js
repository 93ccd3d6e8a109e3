// One `git verdict bridge` process, started on first use and again after it ends.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { withConsent } from "./consent.js";

class Ended extends Error {}

export class Bridge {
  #program;
  #running;
  #lastId = 0;
  #queue = Promise.resolve();

  constructor(program) {
    this.#program = program;
  }

  // Calls take turns, as the process answers them, so that stopping one harms no other.
  // With `options.ui`, the person is asked when a call needs a cloud.
  call(method, params, options) {
    const send = async (method, params) => {
      try {
        return await this.#send(method, params, options);
      } catch (error) {
        if (!(error instanceof Ended)) throw error;
        return await this.#send(method, params, options); // every method can be repeated
      }
    };
    const restart = (flags) => {
      this.stop();
      this.#running = this.#start(options.cwd, flags);
    };
    const turn = this.#queue.then(() => withConsent(method, params, options, { send, restart, stop: () => this.stop() }));
    this.#queue = turn.catch(() => {});
    return turn;
  }

  stop(reason = new Error("the bridge was stopped")) {
    const running = this.#running;
    this.#running = undefined;
    running?.child.kill();
    running?.waiting?.settle(reason);
  }

  #send(method, params, { cwd, signal, seconds }) {
    signal?.throwIfAborted();
    if (this.#running?.cwd !== cwd) this.stop();
    const running = (this.#running ??= this.#start(cwd));
    return new Promise((resolve, reject) => {
      const abort = () => this.stop(new Error(`${method} was cancelled`));
      const late = new Error(`${method} gave no answer within ${seconds} s\nnext: /decision doctor`);
      const timer = setTimeout(() => this.stop(late), seconds * 1000);
      signal?.addEventListener("abort", abort);
      const settle = (error, result) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        running.waiting = undefined;
        if (error) reject(error);
        else resolve(result);
      };
      running.waiting = { settle };
      running.child.stdin.write(`${JSON.stringify({ id: ++this.#lastId, method, params })}\n`);
    });
  }

  #start(cwd, flags = []) {
    const child = spawn(this.#program, ["bridge", ...flags], { cwd });
    const running = { child, cwd, said: "", waiting: undefined };
    const end = (error) => {
      if (this.#running === running) this.stop(error);
    };
    child.on("error", (error) => end(new Error(`cannot start ${this.#program}: ${error.message}\nnext: install gitverdict`)));
    child.on("close", (code, signal) => end(new Ended(`the bridge ended (${signal ?? code}): ${running.said.trim()}`)));
    child.stdin.on("error", () => {}); // "close" tells of it
    child.stderr.setEncoding("utf8").on("data", (text) => (running.said = (running.said + text).slice(-2000)));
    createInterface({ input: child.stdout }).on("line", (line) => {
      const reply = parsed(line);
      if (reply?.ok === true) running.waiting?.settle(undefined, reply.result);
      else if (reply?.ok === false) running.waiting?.settle(failure(reply.error));
    });
    // An idle bridge must not keep Pi alive; a call's timer does that. The bridge ends when its input does.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) handle.unref?.();
    return running;
  }
}

function failure({ type, message, next }) {
  return Object.assign(new Error(`${message}\nnext: ${next}`), { type });
}

function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined; // a library printed it
  }
}
