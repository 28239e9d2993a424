# A Markdown parser, on its specification.
package=md4c group=prior cppflags='-Isrc -DMD_VERSION_MAJOR=0 -DMD_VERSION_MINOR=0 -DMD_VERSION_RELEASE=0'
prepare() { cat test/*.txt ./*.md >train.md; }
sources() { ls {src,md2html}/*.c; }
train() { echo "$exe --github $src/train.md"; }
