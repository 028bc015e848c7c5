version: 1
extends: x86
symbols: [{ match: 'stage_(\d+)' }]
drop: [{ match: '^\s*nop$' }]
rewrite: [{ match: '(?<=tmp)\d+(_\w+)', with: '$1' }]
