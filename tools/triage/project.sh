# The folder that every case starts in, and the helpers that a recipe's setup may call.
mkdir -p src logs ro docs
printf '# Shop\nA small shop.\nTODO: handle errors\n' >README.md
printf 'def main():\n    raise TimeoutError("connection refused")\n' >src/app.py
printf 'INFO start\nERROR connection refused\nFATAL: permission denied\nERROR 429 Too Many Requests\nTraceback (most recent call last):\nValueError: invalid syntax\nINFO done\n' >logs/app.log
printf '{"items": [{"id": 1, "error": null}, {"id": 2, "error": "timeout"}]}\n' >data.json
printf 'id,state\n1,done\n2,failed\n' >data.csv
printf 'one\ntwo\nthree\n' >old.txt
printf 'one\n2\nthree\nerror: four\n' >new.txt
head -c 400000 /dev/urandom >big.bin
chmod 555 ro
git config --global user.name Dev
git config --global user.email dev@example.com
git config --global init.defaultBranch main
mkdir -p ~/.config/httpie
echo '{"disable_update_warnings": true}' >~/.config/httpie/config.json

repo() { git init -q && git add README.md old.txt src && git commit -qm "Fix permission denied error"; }
forked() { repo && git checkout -qb topic && echo a >old.txt && git commit -qam A && git checkout -q main && echo b >old.txt && git commit -qam B; }
behind() { repo && git clone -q --bare . ../origin.git && git remote add origin ../origin.git && git commit -q --allow-empty -m A && git push -qu origin main && git reset -q HEAD~ && git commit -q --allow-empty -m B; }
hg_repo() { hg init && hg add -q README.md old.txt && hg commit -m Start; }
svn_repo() { svnadmin create ../svn && svn co -q file:///home/dev/svn . && svn add -q old.txt && svn ci -qm Start; }
database() { sqlite3 app.db "create table jobs (id int primary key, state text); insert into jobs values (1, 'failed: timeout')"; }
crate() { printf '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n%b' "${1-}" >Cargo.toml; }
