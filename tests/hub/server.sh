#!/bin/sh
# server.sh CHECKOUT PYTHON_PREFIX PASSWORD PORT PORT PORT: sets a server up as docs/jupyterhub.md says, and runs its Hub.
# It must be the first process of private mount and process namespaces, with which its accounts and files vanish.
set -eu
[ $$ = 1 ]
checkout=$1 environment=$1/build/hub

mount -t tmpfs -o mode=755 none /srv
mkdir -m 700 /srv/private && cd /srv/private && mkdir etc work python environment
cp -r "$checkout/grading" "$checkout/hub" .
mount --bind "$2" python
mount --bind "$environment" environment
mount -t overlay -o lowerdir=/etc,upperdir=/srv/private/etc,workdir=/srv/private/work none /etc

# Students see the installed package and its Python, but no checkout.
top() { echo "$1" | cut -d/ -f1-2; }
for folder in /home /root /tmp "$(top "$checkout")"; do mount -t tmpfs -o mode=755 none "$folder"; done
chmod 1777 /tmp
mkdir -p "$2" "$environment"
mount --bind python "$2"
mount --bind environment "$environment"

groupadd npu101
for name in instructor s007 s042 outsider; do
    useradd --no-log-init --create-home --shell /bin/bash "$name"
    chmod 755 "/home/$name"
    echo "$name:$3" | chpasswd
    [ $name = outsider ] || usermod --append --groups npu101 "$name"
done
install -d -m 1777 /srv/exchange
install -d -m 700 -o instructor /home/instructor/checkout
cp -r grading /home/instructor/checkout

cp -r hub /etc/jupyterhub
cat >>/etc/jupyterhub/jupyterhub_config.py <<END
c.JupyterHub.bind_url = "http://127.0.0.1:$4"
c.JupyterHub.hub_port = $5
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:$6"
c.Spawner.args += ["--LabApp.expose_app_in_browser=True"]
END
install -d -m 700 /srv/hub && cd /srv/hub
exec env -i LANG=C.UTF-8 PATH="$environment/bin:/usr/local/bin:/usr/bin:/bin" jupyterhub -f /etc/jupyterhub/jupyterhub_config.py
