import { describe, expect, test } from "vitest";
import { judgeLine, lines, rule } from "./testing/judging";

test.each([
  [["shell npm test *"], "'npm'  \"test\" > /dev/null 2>&1", "allow"],
  [["shell npm test *"], "NODE_ENV=test TZ=UTC npm test $FILE", "allow"],
  [["shell npm test *"], "for dir in a b; do npm test $dir; done", "allow"],
  [["shell npm test *"], "npm test $(git rev-parse HEAD)", "allow"],
  [["shell npm test *"], "npm --prefix x test", "ask"],
  [["shell npm test *"], "/usr/bin/npm test", "ask"],
  [["shell npm test *"], "npm $ACTION", "ask"],
  [["shell npm test *"], "npm test\ntouch x", "ask"],
  [["shell npm test *"], "npm test <(touch x)", "ask"],
  [["shell npm test *"], "npm test >&out", "ask"],
  [["shell npm test *"], "npm test | tee out", "ask"],
  [["shell npm test *"], "PATH=.; npm test", "ask"],
  [["shell npm test *"], "export PATH=.; npm test", "ask"],
  [["shell npm test *"], "for PATH in .; do npm test; done", "ask"],
  [["shell npm test *"], "npm test $((PATH=1)); npm test", "ask"],
  [["shell npm test *"], "cd /etc && npm test", "ask"],
  [["shell npm test *"], "timeout 5 npm test", "ask"],
  [["shell npm test *"], "npm test 'unclosed", "ask"],
  [["shell npm test *", "write logs/"], "npm test > logs/test.txt", "allow"],
  [["shell npm test *", "write logs/"], "npm test > logs/../x", "ask"],
  [["shell npm test *", "write logs/"], 'npm test > "logs/$NAME"', "ask"],
  [["write logs/"], "cd logs && echo x > a", "allow"],
  [["write logs/"], "cd logs; echo x > a", "ask"],
  [["write logs/"], "cd logs || echo x > a", "ask"],
  [["write logs/"], "true || cd logs && echo x > a", "ask"],
  [["write *"], "echo x > /tmp/a", "ask"],
  [["shell npm run test:*"], "npm run test:unit", "allow"],
  [["shell npm run test:*"], "npm run test:unit --more", "ask"],
  [["shell docker * ls"], "docker image ls", "allow"],
  [["shell docker * ls"], "docker run image ls", "ask"],
  [["shell ./scripts/*"], "./scripts/build.sh", "allow"],
  [["shell ./scripts/*"], "./scripts/../other.sh", "ask"],
  [["shell DEBUG=1 make"], "DEBUG=1 make", "allow"],
  [["shell DEBUG=1 make"], "DEBUG=2 make", "ask"],
  [["shell make && make install"], "make && make install", "allow"],
  [["shell make && make install"], "make install", "ask"],
  [["shell timeout *"], "timeout 5 touch x", "ask"],
  [["shell timeout *", "shell make"], "timeout 5 make", "allow"],
  [["shell timeout 5 make *"], "timeout 5 make all", "allow"],
  [["shell bash *"], "bash -c 'touch x'", "ask"],
  [["shell find *"], "find . -exec touch {} +", "ask"],
  [["shell sudo apt update"], "sudo apt update", "allow"],
  [["shell sudo apt *"], "sudo apt update", "ask"],
  [["shell uv run *"], "uv run pytest -q", "allow"],
  [["shell uv run *"], "uv run rm -rf src", "ask"],
  [["shell git *"], "git push $FLAGS", "ask"],
  [["shell git *"], 'git commit -m "$(cat message)"', "allow"],
  [["shell *"], "A=1 ./anything at all", "allow"],
  [["shell *"], "$CMD", "ask"],
  [["shell *"], "cat steps | sh", "ask"],
  [["shell *"], "make > out", "ask"],
  [["* *"], "make > out", "allow"],
  [["* *"], "rm -rf src", "ask"],
])("allow %j on %j gives %s", (allowed, command, verdict) => {
  expect(
    judgeLine(
      command,
      allowed.map((written) => `allow ${written}`),
    ).verdict,
  ).toBe(verdict);
});

test("an exact rule covers its own line and no other", () => {
  const rules = [rule("allow shell rm -r *.tmp > log", { exact: true })];
  const commands = ["rm -r *.tmp > log", "rm -r a.tmp > log", "cd src && rm -r *.tmp > log"];
  expect(commands.map((command) => judgeLine(command, rules).verdict)).toEqual(["allow", "ask", "ask"]);
});

describe("read-only lines", () => {
  test.each(
    lines(`
      pwd; ls -R src/ | sort -r | uniq -c | head -n 5
      cat /workspace/a /srv/project/b src/../c
      cd src && cat ../README.md
      grep -rn '/api/users' src --include='*.ts'
      grep -o -e /etc -- a
      rg -g '*.ts' ../ src
      cut -d / -f 1 a | tr / _
      sed -n '/start/,/end/p;$p' a
      sed -ne 5p a
      jq -r '.a / .b' data.json
      diff -u a b || echo /differs
      wc -l < a
      diff /dev/null a
      cat {a,b}.txt
      cat <<'EOF'⏎$text⏎EOF
      [ -f a ] && [[ -d b ]] && echo yes >&2
      which node; command -v git; date +%F
      git --no-pager -C web log main..HEAD -- src
      git diff --stat --text HEAD~1
      git show HEAD:src/a.ts
      git branch -avv; git branch --list 'fix/*'; git branch --contains HEAD
      git tag; git remote -v; git stash list; git config --get user.name
      # only a comment
    `),
  )("%j is one", (command) => {
    expect(judgeLine(command)).toMatchObject({ verdict: "allow", source: "read_only", readOnly: true });
  });

  test.each(
    lines(`
      ./ls
      /bin/ls
      CI=1 ls
      ls /
      ls /workspace-other
      cat src/../../a
      cat {a,../b}
      cat < /etc/passwd
      cat < /dev/tcp/example.com/80
      grep -f/etc/passwd a
      grep --file=/etc/passwd a
      grep -e x /etc/passwd
      echo /etc/*
      cd; ls
      cd .. && ls
      cd -
      echo $HOME
      echo $(ls)
      cat <(ls)
      cat <<EOF⏎$SECRET⏎EOF
      ls 2> errors
      ls <> file
      ls() { cat | cat & }; cat() { ls | ls & }; ls
      sort -ro out a
      sort --out=x a
      sort --compress-program=x a
      uniq a out
      tree -o out
      printf -v PATH .
      date -s tomorrow
      sed -n 'w out' a
      sed -n '1e id' a
      sed -n 's/a/b/w out' a
      sed -ni 1p a
      sed -n -f script a
      sed -n -e 1p -e 'w out' a
      find . -fprintf out %p
      find / -name a
      awk 'BEGIN { system("id") }'
      env
      ls | xargs cat
      git -C .. status
      git --exec-path=. status
      git log --out=x
      git diff --ext-diff
      git grep -Ovim x
      git branch new
      git branch -m new
      git tag v1
      git stash
      git remote add a b
      git config user.name x
      git config edit
      git reflog expire --all
      git fetch
    `),
  )("%j is not", (command) => {
    expect(judgeLine(command)).toMatchObject({ verdict: "ask", readOnly: false });
    expect(judgeLine(command, [], { mode: "plan" }).verdict).toBe("deny");
  });

  test("a line with an allowed command in it is not run read-only", () => {
    expect(judgeLine("ls && make", ["allow shell make"])).toMatchObject({
      verdict: "allow",
      source: "rule",
      readOnly: false,
    });
  });
});

test.each([
  ["git commit -m 'a b'", "git commit"],
  ["cd web && CI=1 npm run build -- --watch | tail", "npm run build"],
  ["npm install left-pad", "npm install"],
  ["touch notes", "touch"],
  ["mkdir -p a/b", "mkdir"],
  ["./deploy.sh --dry-run", "./deploy.sh"],
  ["docker compose up -d", "docker compose up"],
  ["python3 -m pytest -q", "python3 -m pytest"],
  ["node build.js --fast", "node build.js"],
  ["npx vitest run", "npx vitest"],
  ["uv run pytest", "uv run pytest"],
  ["python3 -c 'print(1)'", null],
  ["python3", null],
  ["bash -c 'touch x'", null],
  ["npx node -e 1", null],
  ["env touch x", null],
  ["ls | xargs touch", null],
  ["sed -i s/a/b/ f", null],
  ["git -C web commit", null],
  ["npm run", null],
  ["DEBUG=1 make all", null],
  ["touch a; mkdir b", null],
  ["touch a > log", null],
  ["rm -rf build", null],
  ["curl -H 'Authorization: Bearer abcdef0123456789' example.com", null],
])("the prefix of %j is %j", (command, prefix) => {
  expect(judgeLine(command)).toMatchObject({ verdict: "ask", suggestedPrefix: prefix });
});
