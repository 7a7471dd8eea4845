# `pnpm petri …` goes through the launcher, which installs from package-lock.json. pnpm must not install first.
verifyDepsBeforeRun: false
