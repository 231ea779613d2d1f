#!/bin/sh
# Fills an empty database with Potka 0.1 and dumps it. See README.md.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
examples=$1

mkdir inbox articles
cp "$examples/vrijeme-sutra.csv" inbox/
cp "$examples/sazeci.jsonl" articles/
head -n 12 "$examples/vijesti.jsonl" > news.jsonl

potka corpus add news news.jsonl --lang hr --parser lexical
potka train news --name editor
potka rank news --model editor
potka evaluate news --preset classic --folds 2
potka dataset add weather "$examples/vrijeme-podaci.csv" --texts "$examples/vrijeme-prognoze.csv" --lang hr
potka induce weather --name forecaster
potka induce weather --name classic --preset classic
potka schedule add editor --cron "0 0 29 2 *" --timezone UTC --apply drafts --apply-folder articles --output scores.csv
potka schedule add forecaster --cron "0 0 29 2 *" --timezone UTC --apply tomorrow --apply-folder inbox --output drafts.csv
for model in editor forecaster; do
    potka schedule run $model
    potka schedule pause $model
done
potka generate tomorrow --model classic

# The sed script takes out psql's own commands, and what names the machine or its folders.
pg_dump --dbname "$POTKA_DATABASE_URL" --no-owner --no-privileges --rows-per-insert 1000 \
    --exclude-table-data store.logins --exclude-table-data store.processes |
    sed -e '/^\\/d' -e "s|$PWD|/desk|g" -e "s|$(hostname)|host|g" | xz -9e > "$here/dump.sql.xz"
cp scores.csv drafts.csv "$here"
