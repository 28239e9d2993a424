# `dh $@ --with sprof`: builds with a block map, and by debian/profile.sprof if there is one.
use strict;
use warnings;
use Debian::Debhelper::Dh_Lib;

unless (get_buildoption('nosprof') || get_buildoption('noopt')) {
	my @profile = grep { -e } 'debian/profile.sprof';
	my $flags = qx_cmd('sprof', 'flags', @profile);
	chomp $flags;
	# dh has exported the flags already, but debian/rules may ask dpkg-buildflags again.
	for my $name (map { ($_, "DEB_${_}_APPEND") } qw(CFLAGS CXXFLAGS FFLAGS FCFLAGS LDFLAGS)) {
		my $value = $ENV{$name} // '';
		$ENV{$name} = "$value $flags" if index($value, $flags) < 0;
	}
	insert_before('dh_compress', 'dh_sprof');
}

1;
