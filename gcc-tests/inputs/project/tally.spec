Name: tally
Version: 1
Release: 1
Summary: A test package
License: GPL-3.0-or-later

%sprof %{?profile}

%description
A program and its library.

%debug_package

%prep
%setup -q -c -T
cp %{_sourcedir}/*.[ch] %{_sourcedir}/package.mk .

%build
%set_build_flags
make -f package.mk

%install
%set_build_flags
make -f package.mk install DESTDIR=%{buildroot}

%files
/usr/bin/*
/usr/lib/*tally*
