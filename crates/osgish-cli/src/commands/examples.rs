//! The examples at the end of each `--help` text.
//!
//! `.ci/manual` runs all the examples in one folder, in the order that `--help` lists the
//! subcommands. An example may therefore read a file that an earlier example wrote.

pub(crate) const OSGISH: &str = "\
Examples:
  osgish view
  osgish drive demo:town --plot lap.png
  osgish convert demo:town town.osgb
  osgish info town.osgb
  osgish render town.osgb -o town.png";

pub(crate) const VIEW: &str = "\
Examples:
  osgish view town.osgb
  osgish view demo:town --profile solid --record lap.csv";

pub(crate) const RENDER: &str = "\
Examples:
  osgish render town.osgb --size 640x360 -o town.png
  osgish render demo:hills --eye 0,-150,60 --look 0,0,0 --size 800x450 -o hills.png";

pub(crate) const INFO: &str = "\
Examples:
  osgish info town.osgb
  osgish info demo:hills --json";

pub(crate) const INTERSECT: &str = "\
Examples:
  echo 0,27,50,0,27,-50 > down.csv
  osgish intersect demo:town --segments down.csv --hits nearest -o hits.csv";

pub(crate) const DRIVE: &str = "\
Examples:
  osgish drive demo:town --profile solid --plot lap.png
  osgish drive town.osgb --events lap.csv -o lap.path";

pub(crate) const HEIGHT: &str = "\
Example:
  echo 0,27 | osgish height demo:town --points -";

pub(crate) const SIGHT: &str = "\
Examples:
  echo -60,0,20,60,0,20 | osgish sight demo:hills --segments -
  echo -60,0,60,0 | osgish sight demo:hills --segments - --observer 30 --target 2";

pub(crate) const SLICE: &str = "\
Example:
  osgish slice demo:hills --from -80,0 --to 80,30 --plot profile.png";

pub(crate) const VIEWSHED: &str = "\
Example:
  osgish viewshed demo:hills --from 0,0 --observer 30 --radius 60 -o seen.png";

pub(crate) const DISTANCE: &str = "\
Example:
  echo 0,27,6 | osgish distance demo:town --points -";

pub(crate) const CLASH: &str = "\
Examples:
  osgish clash town.osgb demo:hills -o clashes.csv
  osgish clash town.osgb town.osgb --within 0.5";

pub(crate) const CONVERT: &str = "\
Examples:
  osgish convert town.osgb town.glb
  osgish convert demo:hills town.osgb valley.osgb --optimize --overwrite";

pub(crate) const COMPLETIONS: &str = "\
Examples:
  osgish completions bash > osgish.bash && source osgish.bash
  osgish completions zsh > _osgish";
