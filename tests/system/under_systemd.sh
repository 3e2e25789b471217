#!/bin/bash
# Runs inside the container that tools/systemd-test.sh boots.
set -euo pipefail
trap 'echo "FAILED on line $LINENO"; journalctl --unit oresight --no-pager | tail -n 40' ERR

config=/etc/oresight/oresight.yaml
next_id=1

await() {
    for _ in $(seq 600); do
        "$@" &>/dev/null && return
        sleep 0.1
    done
    return 1
}
status_has() { oresight query STATUS | grep -q "$1"; }
property() { systemctl show oresight --value --property "$1"; }
runs_as_other_than() { [[ ! $(property MainPID) =~ ^(0|$1)$ && $(property ActiveState) == active ]]; }
logged() { [[ $(journalctl --unit oresight "${@:2}") == *"$1"* ]]; }

# A camera's own user writes a pair, and its verdict must hold the given text.
expect_verdict() {
    setpriv --reuid camera --regid camera --init-groups oresight simulate /var/spool/oresight/main --pairs 1 --first-id $next_id
    await oresight query GET main $next_id
    oresight query GET main $next_id | grep "$1"
    next_id=$((next_id + 4))
}

echo "== install"
dpkg --install /root/oresight.deb
id camera &>/dev/null || useradd --groups oresight camera
await systemctl is-active oresight
[[ $(ps -o user= -p "$(property MainPID)") == oresight ]]
expect_verdict '"decision":"accept"'
systemd-analyze security oresight --threshold 25 | tail -n 1

echo "== OpenCL within the unit's sandbox"
cp -r /usr/share/oresight/models/demo /etc/oresight/
sed -i 's/backend: auto/backend: opencl/; s|/usr/share/oresight/models|/etc/oresight|' $config
systemctl restart oresight
expect_verdict '"backend":"opencl"'

echo "== the page, Modbus on port 502, and a broker's password as a credential"
http_status() { exec 3<>/dev/tcp/127.0.0.1/7452 && printf 'GET %s HTTP/1.0\r\n\r\n' "$1" >&3 && head -n 1 <&3; }
install -m 600 /dev/stdin /etc/oresight/password <<<secret
install -D /dev/stdin /etc/systemd/system/oresight.service.d/mqtt.conf <<<$'[Service]\nLoadCredential=mqtt:/etc/oresight/password'
cat >>$config <<YAML
modbus: {listen: "127.0.0.1:502"}
mqtt: {broker: "127.0.0.1:1883", username: sorter, password_credential: mqtt}
YAML
systemctl daemon-reload
systemctl restart oresight
status_has '"modbus":"127.0.0.1:502"'
await status_has "Connection refused"
[[ $(http_status /healthz) == *200* ]]

echo "== a camera, found by its serial number from within the sandbox"
cp $config $config.before
sed '$a cameras: 1' /etc/oresight/demo/recipe.yaml >/etc/oresight/demo/one.yaml
cat >$config <<YAML
state: /var/lib/oresight
lanes: [{name: camera, recipe: demo/one.yaml, cameras: {front: {serial: sim-front}}}]
YAML
oresight simulate --gige 127.0.0.1 --size 640x480 --pairs 0 &
systemctl restart oresight
await status_has '"accept":[1-9]'
kill $!
mv $config.before $config
systemctl restart oresight

echo "== the perceptual encoder, as a child within the sandbox"
cp $config $config.before
cat >$config <<YAML
state: /var/lib/oresight
lanes: [{name: kept, recipe: demo/recipe.yaml, listen: "127.0.0.1:7451", archive: {every: 1, quota_mb: 60}}]
YAML
systemctl restart oresight
# These nearly fill the quota. None has to leave, so any copy is the encoder's.
oresight simulate --connect 127.0.0.1:7451 --pairs 3 >/dev/null
await compgen -G '/var/lib/oresight/lossy/kept/*/back/*.jpg'
mv $config.before $config
systemctl restart oresight

echo "== reload"
pid=$(property MainPID)
sed -i 's/min_sum: 500/min_sum: 50000000/' /etc/oresight/demo/recipe.yaml
systemctl reload oresight
await logged "recipe demo" --since -2s
expect_verdict '"decision":"reject"'
echo 'misspelt: 1' >>/etc/oresight/demo/recipe.yaml
systemctl reload oresight && false
await status_has recipe_rejected
await logged recipe_rejected --priority err
expect_verdict '"decision":"reject"'
[[ $(property MainPID) == "$pid" ]]
sed -i '/misspelt/d; s/50000000/500/' /etc/oresight/demo/recipe.yaml

echo "== kill"
before=$(oresight query SINCE 0 | grep decision)
kill -KILL "$pid"
await runs_as_other_than "$pid"
[[ $(oresight query SINCE 0 | grep decision) == "$before" ]]
expect_verdict '"decision":"accept"'

echo "== watchdog"
pid=$(property MainPID)
kill -STOP "$pid"
await runs_as_other_than "$pid"
logged "Watchdog timeout"
expect_verdict '"decision":"accept"'
property StatusText

echo "== upgrade and removal"
dpkg --install /root/oresight.deb
grep -q 'backend: opencl' $config
await oresight query GET main 1
dpkg --purge oresight
rm -r /etc/systemd/system/oresight.service.d
[[ -f /var/lib/oresight/journal.db ]]
echo PASSED
