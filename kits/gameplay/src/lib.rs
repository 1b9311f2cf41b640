//! Game machinery for Demesne that every genre wants
