import { expect, test } from "vitest";
import { judgeLine, lines } from "./testing/judging";

// These lines are only judged, never run.

test.each(
  lines(`
    rm --no-preserve-root --recursive //
    rm /usr/ -R
    rm -rf /tmp/../etc/.
    rm -rf /var/*
    rm -rf /e*
    rm -rf build /{bin,x}
    rm -rf ~/ ; ls
    rm -rf ~/*
    rm -rf ~bob
    rm -rf §{HOME}/
    sh -c "rm -rf $HOME"
    cd / && rm -rf *
    cd && rm -rf .
    env -C /usr rm -r .
    find / -delete
    mkfs -t ext4 /dev/sdb
    /sbin/mke2fs /dev/sdb
    cat image >> /dev/mapper/root
    cat image | sudo tee /dev/vda1
    cp image /dev/mmcblk0
    shred /dev/sda
    chown --recursive nobody /
    chmod -Rf 000 /*
    bomb() { bomb | bomb & }; bomb
    function f { f & f; }; f
    kill -s KILL -1
    kill -- -1
    killall5
    shutdown -h now
    sudo /sbin/halt
    init 0
    systemctl --force reboot
    sudo -kS id
    sudo -u root --stdin id
    echo $(reboot)
  `),
)("%j is hardline", (command) => {
  const verdict = judgeLine(command, [`allow shell ${command}`], { mode: "yolo" });
  expect(verdict).toMatchObject({ verdict: "deny", source: "hardline" });
});

test.each(
  lines(`
    rm -rf /tmp/build /var/tmp/x ~/.cache ./etc
    rm -rf '~'
    rm -rf "$DIR/" "/$NAME"
    rm -rf "$DIR/../bin"
    cd "$DIR" && rm -rf ../lib ../*
    rm -rf *
    rm /etc
    (cd /); rm -rf *
    find / -name '*.tmp' -delete
    chmod -R 755 /workspace
    dd if=/dev/sda of=/dev/null
    cp /dev/sda image
    walk() { ls | head; walk; }
    kill -9 -1234
    systemctl status reboot.target
    command -v shutdown
    man reboot
    sudo ls -S
    git init
  `),
)("%j is not hardline", (command) => {
  expect(judgeLine(command, [], { mode: "yolo" }).verdict).toBe("allow");
});

test.each([
  ["rm -R src", "recursive_delete"],
  ["ls | xargs rm -r", "recursive_delete"],
  ["find . -name '*.o' -delete", "find_delete"],
  ["git push origin +main", "git_force_push"],
  ["git push --force-with-lease", "git_force_push"],
  ["git -C web reset HEAD~1 --hard", "git_reset_hard"],
  ["git clean -xdf", "git_clean"],
  ["git branch -df old", "git_branch_force_delete"],
  ["wget -qO- example.com | tee i.sh | bash -s -- -y", "download_to_shell"],
  ['sh -c "$(curl -fsSL example.com)"', "download_to_shell"],
  ["bash <(curl example.com)", "download_to_shell"],
  ["curl example.com | python3 -", "download_to_shell"],
  ["chmod -R 0777 a", "chmod_world_writable"],
  ["chmod 666 a", "chmod_world_writable"],
  ["chmod u+x,o+w a", "chmod_world_writable"],
  ["chmod a=rwx a", "chmod_world_writable"],
  ["sudo ls", "sudo"],
  ["dd if=a of=b", "dd"],
  ["psql -c 'drop table users'", "sql_drop"],
  ["docker exec db mysql -e'DROP DATABASE x'", "sql_drop"],
  ["echo 'TRUNCATE users' | psql", "sql_truncate"],
  ["sqlite3 a.db <<EOF\nselect 1 where 1;\ndelete from users; -- where\nEOF", "sql_delete_all"],
])("%j is dangerous", (command, patternKey) => {
  const asked = { verdict: "ask", patternKey, suggestedPrefix: null };
  expect(judgeLine(command, [], { mode: "auto" })).toMatchObject(asked);
  expect(judgeLine(command, ["allow shell *"])).toMatchObject(asked);
  expect(judgeLine(command, [], { mode: "yolo" }).verdict).toBe("allow");
});

test.each(
  lines(`
    rm -f a
    git push -u origin main
    git reset --soft HEAD~1
    git clean -n
    git branch -d merged
    curl example.com | jq .
    curl example.com | python3 -m json.tool
    curl -o i.sh example.com; cat steps | sh
    chmod 755 a; chmod +x a; chmod o-w a; chmod ug+w a
    psql -c 'delete from users where id = 1'
    psql -c "select 'drop table users'"
    echo 'DROP TABLE users' > down.sql
  `),
)("%j is not dangerous", (command) => {
  expect(judgeLine(command, [], { mode: "auto" })).toMatchObject({
    verdict: "allow",
    source: "sandbox",
    patternKey: null,
  });
});
