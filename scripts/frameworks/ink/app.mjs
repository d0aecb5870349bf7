// A full-screen Ink app: pick a service, log in, and watch it deploy. The password is hunter2.
import { Box, render, Text, useApp, useInput, useStdin, useWindowSize } from "ink";
import Spinner from "ink-spinner";
import TextInput from "ink-text-input";
import { createElement as h, useEffect, useState } from "react";

const services = ["api", "billing", "gateway", "search", "worker"];

/**
 * Ink has no mouse support, so this asks the terminal for clicks and reads them.
 * @param {(row: number) => void} onClick
 */
function useClicks(onClick) {
  const { stdin } = useStdin();
  useEffect(() => {
    process.stdout.write("\x1b[?1000;1006h");
    return () => process.stdout.write("\x1b[?1000;1006l");
  }, []);
  useEffect(() => {
    /** @param {string} data */
    const read = (data) => {
      for (const [, row] of String(data).matchAll(/\x1b\[<0;\d+;(\d+)M/g)) onClick(Number(row));
    };
    stdin.on("data", read);
    return () => stdin.off("data", read);
  });
}

/** @param {{ onPick: (service: string) => void }} props */
function Menu({ onPick }) {
  const { exit } = useApp();
  const [filter, setFilter] = useState("");
  const [filtering, setFiltering] = useState(false);
  const [index, setIndex] = useState(0);
  const shown = services.filter((name) => name.includes(filter));
  useClicks((row) => shown[row - 3] && setIndex(row - 3));
  useInput((input, key) => {
    if (key.downArrow) setIndex((i) => Math.min(i + 1, shown.length - 1));
    else if (key.upArrow) setIndex((i) => Math.max(i - 1, 0));
    else if (key.return && shown[index]) onPick(shown[index]);
    else if (!filtering && input === "/") setFiltering(true);
    else if (!filtering && input === "q") exit();
  });
  /** @param {string} text */
  const onChange = (text) => {
    setFilter(text);
    setIndex(0);
  };
  return h(Box, { flexDirection: "column" },
    h(Box, { borderStyle: "round", flexDirection: "column", width: 24 },
      h(Text, { bold: true }, "Services"),
      shown.map((name, i) => h(Text, { key: name, color: i === index ? "cyan" : undefined }, i === index ? "> " : "  ", name))),
    filtering && h(Text, null, "Filter: ", h(TextInput, { value: filter, onChange })));
}

/** @param {{ onSubmit: (user: string, password: string) => void }} props */
function Login({ onSubmit }) {
  const [user, setUser] = useState("");
  const [password, setPassword] = useState("");
  const [named, setNamed] = useState(false);
  return h(Box, { flexDirection: "column" },
    h(Text, null, "User: ", h(TextInput, { value: user, onChange: setUser, focus: !named, onSubmit: () => setNamed(true) })),
    named && h(Text, null, "Password: ", h(TextInput, { value: password, onChange: setPassword, mask: "*", onSubmit: () => onSubmit(user, password) })));
}

/** @param {{ service: string, user: string, password: string }} props */
function Deploy({ service, user, password }) {
  const { exit } = useApp();
  const [done, setDone] = useState(false);
  useInput((input) => input === "q" && exit());
  useEffect(() => void setTimeout(() => setDone(true), 500), []);
  if (!done) return h(Text, null, h(Spinner), ` Deploying ${service}`);
  if (password !== "hunter2") return h(Text, { color: "red" }, "Access denied");
  return h(Text, { color: "green" }, `Deployed ${service} as ${user}`);
}

function App() {
  const { columns, rows } = useWindowSize();
  const [service, setService] = useState("");
  const [login, setLogin] = useState(null);
  return h(Box, { flexDirection: "column" },
    !service ? h(Menu, { onPick: setService })
      : !login ? h(Login, { onSubmit: (user, password) => setLogin({ user, password }) })
        : h(Deploy, { service, ...login }),
    h(Text, { dimColor: true }, `${columns}x${rows}, q quits`));
}

render(h(App), { alternateScreen: true });
