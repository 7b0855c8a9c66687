//! Authority records, indexed by whom they are for.

use std::collections::BTreeMap;

use foldhash::HashMap;
use weir_objects::authority::{CLASS_PROFILE, generality, is_generic, profile_matches};
use weir_objects::{Authorities, Entity, Object, ObjectType};

#[derive(Default)]
pub(crate) struct Grants(HashMap<Entity, HashMap<ObjectType, Profiles>>);

#[derive(Default)]
struct Profiles {
    exact: HashMap<String, Authorities>,
    /// The most specific first.
    generic: BTreeMap<(Vec<u8>, String), Authorities>,
}

impl Grants {
    pub fn insert(&mut self, record: &Object) {
        let ((entity, object_type, authorities), profile) = (record.grant(), record.name());
        let profiles = self.0.entry(entity).or_default().entry(object_type).or_default();
        if is_generic(profile) {
            profiles.generic.insert((generality(profile), profile.into()), authorities);
        } else {
            profiles.exact.insert(profile.into(), authorities);
        }
    }

    pub fn remove(&mut self, record: &Object) {
        let ((entity, object_type, _), profile) = (record.grant(), record.name());
        if let Some(profiles) = self.0.get_mut(&entity).and_then(|types| types.get_mut(&object_type)) {
            profiles.exact.remove(profile);
            profiles.generic.remove(&(generality(profile), profile.into()));
        }
    }

    /// Only the entity's most specific profile counts.
    pub fn held(&self, entity: &Entity, object_type: ObjectType, name: &str) -> Authorities {
        let Some(profiles) = self.0.get(entity).and_then(|types| types.get(&object_type)) else {
            return Authorities::empty();
        };
        let generic = || profiles.generic.iter().find(|((_, profile), _)| profile_matches(profile, name));
        let own = profiles.exact.get(name).or_else(|| generic().map(|(_, held)| held));
        let of_class = profiles.exact.get(CLASS_PROFILE).map(|&held| held & Authorities::CRT);
        own.copied().unwrap_or_default() | of_class.unwrap_or_default()
    }
}
