namespace: shop
configMapGenerator:
- name: merged
  envs: [settings.env]
  files: [settings.env, renamed=text/long.txt, binary.bin]
  literals: [a=base, b=base, "html=<a href='&'>é😀</a>", 'quoted="x"', "number=012"]
- {name: replaced, literals: [a=base], options: {annotations: {note: base}}}
secretGenerator:
- {name: secret, type: example.com/text, files: [text/long.txt], literals: [short=x]}
